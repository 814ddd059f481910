import fs from 'node:fs';
import path from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { createProject, PACKAGE } from './support/project.ts';

/** A repository holding what a commit of this checkout would, so that nothing built or installed here can help. */
async function freshClone(p) {
  const { stdout } = await execa('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
    cwd: PACKAGE,
  });
  for (const file of stdout.split('\0').filter((name) => name && fs.existsSync(path.join(PACKAGE, name))))
    fs.cpSync(path.join(PACKAGE, file), p.file(file));
  p.git('init', '--quiet');
  p.git('add', '--all');
  p.git('commit', '--quiet', '--message', 'Copy the package');
}

const npm = (p, args, cwd = p.root) =>
  execa('npm', [...args, '--prefer-offline', '--no-audit', '--no-fund'], {
    cwd,
    env: { HOME: p.home, npm_config_cache: path.join(p.root, 'cache') },
  });

async function expectDemo(p, program) {
  const { stdout } = await execa(program, ['demo'], { cwd: p.root, env: p.env, extendEnv: false });
  expect(stdout).toMatch(
    /scripted-a hit its quota .* goes to scripted-b.*Branch: agents\/task_.*Ready to merge.*verify passed/s,
  );
  expect(p.processes()).toEqual([]);
  expect(fs.readdirSync(p.env.TMPDIR)).toEqual([]);
  expect(p.exists('../home/.local')).toBe(false);
}

test('the packed tarball installs outside the checkout, and runs the demo', { timeout: 600_000 }, async () => {
  const p = createProject();
  await freshClone(p);
  await npm(p, ['pack', '--pack-destination', p.root], p.path);
  fs.rmSync(p.path, { recursive: true });
  const tarball = fs.readdirSync(p.root).find((name) => name.endsWith('.tgz'));
  await npm(p, ['install', '--global', '--prefix', 'installed', `./${tarball}`]);
  await expectDemo(p, path.join(p.root, 'installed/bin/agents'));
});

test('so does a git URL', { timeout: 600_000 }, async () => {
  const p = createProject();
  await freshClone(p);
  await npm(p, ['install', '--global', '--install-links', '--prefix', 'installed', `git+file://${p.path}`]);
  fs.rmSync(p.path, { recursive: true });
  await expectDemo(p, path.join(p.root, 'installed/bin/nightq'));
});
