import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { PACKAGE } from './support/project.ts';

test('imports point down the layers that the architecture page lists', () => {
  const page = fs.readFileSync(path.join(PACKAGE, 'docs/architecture.md'), 'utf8');
  const layers = [...page.matchAll(/^\| (`\w+\/`.*?) \|/gm)].slice(1).flatMap(([, cell]) => cell.match(/\w+/g));
  const source = path.join(PACKAGE, 'src');
  expect(fs.readdirSync(source).sort()).toEqual(layers.toSorted());

  const depth = (file) => layers.indexOf(file.split('/')[0]);
  const files = fs.readdirSync(source, { recursive: true }).filter((file) => /\.tsx?$/.test(file));
  const imports = files.flatMap((file) =>
    [...fs.readFileSync(path.join(source, file), 'utf8').matchAll(/(?:from |import\()'(\..+?\.tsx?)'/g)].map(
      ([, target]) => [file, path.join(path.dirname(file), target)],
    ),
  );
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(([file, target]) => depth(target) < depth(file))).toEqual([]);
});

test('only a transition changes the status of a task', () => {
  const source = path.join(PACKAGE, 'src');
  const writers = fs
    .readdirSync(source, { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .filter((file) => /\{\s*\.\.\.[^{}]*,\s+status[:,]/.test(fs.readFileSync(path.join(source, file), 'utf8')));
  expect(writers).toEqual(['state/transitions.ts']);
});
