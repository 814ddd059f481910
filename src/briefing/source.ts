import { PIPED, sourceOf } from '../state/source.ts';
import type { Task } from '../state/task.ts';

/** Where in its list a task's item stands. */
export function aboutItsList(task: Task): (string | undefined)[] {
  const source = sourceOf(task);
  if (source?.type !== 'item') return [];
  const { file, headings, context, tick } = source;
  const where = `${file === PIPED ? 'a list' : `the list in ${file}`}${headings ? `, under: ${headings.join(' > ')}` : '.'}`;
  return [
    `It is one item of ${where}`,
    `The other items are other tasks, so do only this one. Do not mark it as done in the list${tick ? ': its box is ticked when your work is merged' : ''}.`,
    context,
  ];
}
