import { type Behind, behindUpstream, currentBase, findRepository } from '../git/repository.ts';
import type { Directory } from '../state/directory.ts';
import type { Task } from '../state/task.ts';
import { count } from '../text/amounts.ts';

/** The tasks' bases that are behind their upstream. Nothing is fetched. With no tasks, the current branch stands for them. */
export async function basesBehind(dir: Directory, tasks: readonly Task[]): Promise<Behind[]> {
  const repository = await findRepository(dir.project);
  if (!repository) return [];
  const bases = tasks.filter(({ partOf }) => !partOf).map(({ base }) => base);
  const current = bases.length === 0 || bases.includes(undefined) ? [await currentBase(repository)] : [];
  return behindUpstream(repository.git, [...bases.filter((base) => base !== undefined), ...current]);
}

export const explainBehind = ({ base, upstream, commits }: Behind): string =>
  `${base} is ${count(commits, 'commit')} behind ${upstream}, and tasks start from ${base} as it is here. Pull to bring it up to date.`;
