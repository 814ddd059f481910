import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createProject, PACKAGE } from '../support/project.ts';

test.each([
  ['overwritten in the middle', (bytes) => bytes.fill(0xff, 1000, bytes.length / 4)],
  ['zeroed, as by a power cut', (bytes) => bytes.fill(0, 4096)],
  ['cut short', (bytes) => bytes.subarray(0, 20_001)],
])('a compile cache that is %s is made again', async (_, damage) => {
  const p = createProject();
  const dist = path.join(p.root, 'dist');
  for (const name of ['cli.js', 'main.js', 'package.json'])
    fs.cpSync(path.join(PACKAGE, 'dist', name), path.join(dist, name));
  const help = () => execa(process.execPath, [path.join(dist, 'cli.js'), '--help'], { env: p.env, extendEnv: false });
  const { stdout } = await help();
  const cache = path.join(
    dist,
    fs.readdirSync(dist).find((name) => name.endsWith('.cache')),
  );
  const damaged = damage(fs.readFileSync(cache));
  fs.writeFileSync(cache, damaged);
  expect((await help()).stdout).toBe(stdout);
  expect(fs.readFileSync(cache).equals(damaged)).toBe(false);
});
