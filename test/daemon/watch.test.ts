import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { watchState } from '../../src/daemon/watch.ts';
import { Directory } from '../../src/state/directory.ts';
import { writeAtomic } from '../../src/state/files.ts';
import { temporaryFolder, until } from '../support/project.ts';

function watching() {
  const dir = new Directory(path.join(temporaryFolder(), 'agents'));
  dir.create();
  const [names, errors] = [[], []];
  onTestFinished(
    watchState(
      dir,
      (name) => names.push(name),
      (error) => errors.push(error),
    ),
  );
  /** The watcher begins in its own time, so a file is saved until it is heard of. */
  const hears = (id) =>
    until(() => {
      fs.writeFileSync(dir.taskFile(id), '{}');
      return names.includes(`${id}.json`);
    });
  return { dir, names, errors, hears };
}

test('it names a file that is replaced or removed, or that comes and goes at once, and no other', async () => {
  const { dir, names, errors, hears } = watching();
  await hears('first');
  writeAtomic(dir.taskFile('replaced'), '{}');
  fs.writeFileSync(dir.taskFile('brief', 'done'), '');
  fs.rmSync(dir.taskFile('brief', 'done'));
  fs.writeFileSync(dir.path('logs', 'a.1.log'), '');
  await hears('last');
  expect(new Set(names.filter(Boolean))).toEqual(new Set(['first.json', 'replaced.json', 'brief.done', 'last.json']));

  names.length = 0;
  fs.rmSync(dir.taskFile('first'));
  await expect.poll(() => names).toContain('first.json');
  expect(errors).toEqual([]);
});

test('it goes on when tasks/ is removed and made again', async () => {
  const { dir, hears } = watching();
  await hears('before');
  fs.rmSync(dir.path('tasks'), { recursive: true });
  dir.create();
  await hears('after');
});
