// What each of the review's keys does. Every decision is saved at once, so quitting loses none.

import { execa } from 'execa';
import { accept } from '../../operations/accept.ts';
import { answer } from '../../operations/answer.ts';
import { discard } from '../../operations/change.ts';
import { openWorkspace } from '../../operations/open.ts';
import { revise } from '../../operations/revise.ts';
import type { Directory } from '../../state/directory.ts';
import { paintDiff } from '../../terminal/diff.ts';
import { paint, print, printPainted } from '../../terminal/print.ts';
import type { Screen } from '../../terminal/screen.ts';
import { SECOND } from '../../text/time.ts';
import type { Decision, ReviewItem } from '../../views/review.ts';
import { diffs, pagerOf } from '../../views/work.ts';

/** Gives what was done, or nothing if the task is still to be decided. */
type Action = (dir: Directory, item: ReviewItem, screen: Screen) => Promise<string[] | undefined>;

export const ACTIONS: Record<Decision, Action> = {
  async accept(dir, { row, tip }) {
    await accept(dir, row.taskId, { head: tip });
    return [];
  },

  async revise(dir, { row }, screen) {
    const feedback = await screen.line('What should change? ("." only brings it up to date) ');
    if (!feedback) return undefined;
    const { remarks } = await revise(dir, row.taskId, feedback === '.' ? undefined : feedback);
    return [`Task ${row.taskId} is pending again, to be revised.`, ...remarks];
  },

  async answer(dir, { row }, screen) {
    const text = await screen.line('Your answer: ');
    if (!text) return undefined;
    await answer(dir, row.taskId, text);
    return [`Task ${row.taskId} has its answer.`];
  },

  async discard(dir, { row }, screen) {
    if (!/^y(?:es)?$/i.test((await screen.line('Delete its branch? (y/n) ')) ?? '')) return undefined;
    return [`Task ${row.taskId} is discarded.`, ...(await discard(dir, row.taskId)).remarks];
  },

  async open(dir, { row }, screen) {
    const { path, resume, setup } = await openWorkspace(dir, row.taskId);
    await screen.lend(async () => {
      print(
        `This is a shell in ${path}\nCommits that you make here land with the task. Leave it to go back to the review.`,
      );
      if (resume) print(`To resume the conversation: ${resume}`);
      if (setup) print(`Setup has not run in it: ${setup}`);
      await execa(process.env.SHELL || '/bin/sh', { cwd: path, stdio: 'inherit', reject: false });
      return { pause: false };
    });
    return undefined;
  },
};

/** The pager is fed the diff as text, where git itself would pass on whatever an agent put in a file. */
export async function showDiff(dir: Directory, item: ReviewItem, screen: Screen): Promise<void> {
  const lines = (await diffs(dir, item.diffs, {})).flatMap(({ task, diff }, index) => [
    ...(index > 0 ? ['', paint(`# How its conflict was resolved, in ${task.taskId}`, 'yellow')] : []),
    ...paintDiff(String(diff)),
  ]);
  const pager = await pagerOf(dir);
  await screen.lend(async () => {
    const began = performance.now();
    if (!pager) printPainted(lines);
    // As git sets them, but that `less` stays open on a short diff.
    const env = { LESS: process.env.LESS ?? 'R', LV: process.env.LV ?? '-c' };
    if (pager)
      await execa('/bin/sh', ['-c', pager], {
        cwd: dir.project,
        env,
        input: `${lines.join('\n')}\n`,
        stdout: 'inherit',
        stderr: 'inherit',
        reject: false,
      });
    // One that has ended at once has only printed it.
    return { pause: performance.now() - began < SECOND / 2 };
  });
}
