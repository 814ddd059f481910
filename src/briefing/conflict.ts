// What an agent is asked when the tasks of a batch conflict.

import { type Task, title } from '../state/task.ts';
import { cutMiddle, someOf } from '../text/plain.ts';
import { accountIn } from './account.ts';
import { quote } from './briefing.ts';

const MOST_TOLD = 8;

function told(task: Task): string[] {
  const { summaries, assumed } = accountIn(task);
  const account = [...summaries, ...assumed.map((each) => `ASSUMED: ${each}`)].join('\n\n');
  return [
    `## ${title(task, 100)}`,
    'What was asked:',
    quote(cutMiddle(task.prompt, 8000, '\n[…]\n')),
    ...(account ? ["Its agent's account:", quote(cutMiddle(account, 4000, '\n[…]\n'))] : []),
  ];
}

export function conflictPrompt(task: Task, rivals: readonly Task[], files: readonly string[]): string {
  return [
    `Finished tasks, each of which passes by itself, are being merged, and they conflict in ${someOf(files, 200)}. Resolve that so that every task still does what it was meant to do.`,
    [
      '- Change only those files. If you change any other, or a lock file, the resolution is refused.',
      '- Keep every test that either side has, as it is. Add no test, and skip none.',
      '- If the tasks contradict each other, do not choose between them. Say so, on a `LEFT:` line.',
    ].join('\n'),
    'The first side of each conflict holds the work of:',
    ...rivals.slice(-MOST_TOLD).flatMap(told),
    'The second side holds the work of:',
    ...told(task),
  ].join('\n\n');
}
