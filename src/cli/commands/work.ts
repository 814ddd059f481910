import { merge as mergeTasks } from '../../operations/merge.ts';
import { openWorkspace } from '../../operations/open.ts';
import { paint, print, printJson, printPainted, type Style, tell } from '../../terminal/print.ts';
import { diff as diffOf } from '../../views/work.ts';
import type { Call } from '../call.ts';

const LINE_STYLES: [RegExp, Style][] = [
  [/^(diff |--- |\+\+\+ )/, 'bold'],
  [/^@@/, 'cyan'],
  [/^\+/, 'green'],
  [/^-/, 'red'],
];

export async function diff({ dir, args: [typed = ''], flags }: Call<{ stat?: boolean }>): Promise<void> {
  const { task, diff: text } = await diffOf(dir, typed, {
    stat: flags.stat,
    exact: !flags.json && !process.stdout.isTTY,
  });
  if (flags.json) printJson({ taskId: task.taskId, branch: task.branch, diff: text });
  else if (text.length === 0)
    tell(`Task ${task.taskId} has no changes${task.status === 'running' ? ' committed yet' : ''}.`);
  else if (typeof text !== 'string') process.stdout.write(text);
  else
    printPainted(text.split('\n').map((line) => paint(line, LINE_STYLES.find(([pattern]) => pattern.test(line))?.[1])));
}

export async function merge({ dir, args, flags }: Call): Promise<void> {
  const { tasks, remarks } = await mergeTasks(dir, args);
  for (const remark of remarks) (flags.json ? tell : print)(remark);
  if (flags.json) printJson(tasks);
}

export async function open({ dir, args: [typed = ''], flags }: Call): Promise<void> {
  const { task, path, resume, setup } = await openWorkspace(dir, typed);
  if (flags.json) return printJson({ taskId: task.taskId, path, resume });
  print(path);
  if (resume) print(resume);
  if (setup) tell(`Setup has not run in it: ${setup}`);
  if (task.branch) tell(`Commits that you make there stay on ${task.branch}, and \`agents merge\` takes them too.`);
}
