import { patch } from '../../git/diff.ts';
import { findRepository } from '../../git/repository.ts';
import { MB } from '../../state/files.ts';
import type { Task } from '../../state/task.ts';
import { plain } from '../../text/plain.ts';
import { ownChange } from '../../workspace/own-change.ts';
import type { ViewContext } from '../summary.ts';

export interface FileDiff {
  name: string;
  added: number;
  removed: number;
  /** Its hunks or, for a file with none, what git says of it. */
  lines: string[];
}

export interface DiffFiles {
  files: FileDiff[];
  /** Whether there is more than is given here. */
  cut: boolean;
}

/** The task's own changes, file by file. A task with no branch has none. */
export async function diffFiles({ dir, store }: ViewContext, task: Task): Promise<DiffFiles> {
  const git = task.branch ? (await findRepository(dir.project))?.git : undefined;
  const range = git && (await ownChange(git.cached(), store, task));
  const text = git && range ? await patch(git, range, { limit: MB }) : '';
  // Every line of a hunk has a prefix, so a file's content cannot pass for a heading.
  const files = `\n${text}`.split('\ndiff --git ').slice(1).map(parseFile);
  return { files, cut: Buffer.byteLength(text) >= MB };
}

function parseFile(text: string): FileDiff {
  const [heading = '', ...rest] = text.split('\n').map((line) => plain(line.replace(/\r$/, '')));
  const first = rest.findIndex((line) => line.startsWith('@@'));
  const [header, hunks] = first === -1 ? [rest, []] : [rest.slice(0, first), rest.slice(first)];
  const renamed = header.flatMap((line) => line.match(/^rename (?:from|to) (.*)/)?.[1] ?? []);
  // Without a rename, the heading holds the same name twice.
  const name = renamed.join(' → ') || heading.slice(Math.ceil(heading.length / 2)).replace(/^("?)b\//, '$1');
  const countOf = (sign: string): number => hunks.filter((line) => line.startsWith(sign)).length;
  const lines = hunks.length > 0 ? hunks : header.filter((line) => !line.startsWith('index '));
  return { name, added: countOf('+'), removed: countOf('-'), lines };
}
