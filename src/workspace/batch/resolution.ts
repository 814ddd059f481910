// What an agent's resolution of a conflict between tasks must hold to, whatever the tests say.

import { unresolved } from '../../git/combine.ts';
import { changedFiles, readBlob } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import type { Task } from '../../state/task.ts';
import { oneLine, someOf } from '../../text/plain.ts';
import { isLockFile } from '../manifests.ts';
import { inlineTests } from '../test-side/names.ts';
import { type Suite, splitChange } from '../test-side/sides.ts';
import { lossInCode, lossInTests, type Versions } from './both-sides.ts';

/** Why the resolution at `head` cannot be used. `step` is as it was before that attempt. */
export async function faultIn(git: Git, step: Task, head: string, suite: Suite): Promise<string | undefined> {
  const { batchConflict: conflict, startCommit: start, attempts } = step;
  if (!conflict || !start) return undefined;
  const { files, before, from } = conflict;
  const changed = await changedFiles(git, { from: start, to: head });
  const hasInstalled = attempts.some((attempt) => attempt.step === 'install' && attempt.outcome === 'ok');
  const justChanged = await changedFiles(git, { from: step.head ?? start, to: head });
  const isInstalls = (file: string): boolean => hasInstalled && isLockFile(file) && !justChanged.includes(file);
  const strays = changed.filter((file) => !files.includes(file) && !isInstalls(file));
  if (strays.length > 0) return `it may change only the files in conflict, and it changed ${someOf(strays)}`;
  const markers = await unresolved(git, head, files);
  if (markers.length > 0) return `it left conflict markers in ${someOf(markers)}`;
  const untouched = files.filter((file) => !changed.includes(file));
  if (untouched.length > 0) return `it left ${someOf(untouched)} with only one side of the conflict`;

  const splits = await Promise.all(
    [before, conflict.head].map((side) => splitChange(git, { from: side, to: head }, suite)),
  );
  const testSide = new Set(splits.flat().flatMap(({ file, isTest }) => (isTest ? file : [])));
  for (const file of files) {
    const read = (change = (text: string): string => text): Promise<Versions> =>
      Promise.all(
        [from, before, conflict.head, head].map(async (commit) => change((await readBlob(git, commit, file)) ?? '')),
      ).then(([base = '', ours = '', theirs = '', resolved = '']) => ({ base, ours, theirs, resolved }));
    const whole = await read();
    const inTests = lossInTests(testSide.has(file) ? whole : await read((text) => inlineTests(file, text)));
    if (inTests) return `it must keep both tasks' tests as they are, and in ${file} ${oneLine(inTests, 160)}`;
    const inCode = lossInCode(whole);
    if (inCode) return `in ${file} ${oneLine(inCode, 160)}`;
  }
  return undefined;
}
