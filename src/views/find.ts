import { isBatchId } from '../state/batch.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import type { Task } from '../state/task.ts';
import { listTaskIds, readTask } from '../state/task-file.ts';
import { TaskStore } from '../state/task-store.ts';
import { oneLine, someOf } from '../text/plain.ts';

/** The id that `typed` stands for: a whole one, a unique prefix or suffix, or a task's branch or file. */
export function findId(dir: Directory, typed: string): string {
  const ids = listTaskIds(dir);
  if (ids.includes(typed)) return typed;
  const part = typed.replace(/^.*\/|^…|\.json$|\+[0-9a-f]{8}$/g, '').toLowerCase();
  const exact = ids.filter((id) => id.toLowerCase() === part);
  const matches =
    exact.length > 0
      ? exact
      : ids.filter(
          (id) => part && !isBatchId(id) && (id.toLowerCase().startsWith(part) || id.toLowerCase().endsWith(part)),
        );
  // The ids of a goal's steps begin with its own.
  const [shortest] = matches.toSorted((a, b) => a.length - b.length);
  if (shortest && matches.every((id) => id === shortest || id.startsWith(`${shortest}.`))) return shortest;
  if (matches.length > 1)
    throw new InputError(`'${oneLine(typed)}' matches several tasks: ${someOf(matches, 5)}. Type more of the id.`);
  throw new InputError(`No task matches '${oneLine(typed)}'. List them with: agents status --all`);
}

export const stepsOf = (dir: Directory, id: string): Task[] => new TaskStore(dir).loadAll().stepsOf(id);

export const findTask = (dir: Directory, typed: string): Task => readTask(dir, findId(dir, typed));
