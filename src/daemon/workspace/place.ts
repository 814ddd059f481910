import fs from 'node:fs';
import path from 'node:path';
import { findRepository, type Repository } from '../../git/repository.ts';
import { findWorktree, type Worktree } from '../../git/worktree.ts';
import { expandHome } from '../../state/places.ts';
import type { Task } from '../../state/task.ts';
import { findAgent } from '../configuration.ts';
import type { Reader } from '../context.ts';

/** Where an attempt runs. `top` is above `cwd` when the project is a subfolder of its repository. */
export interface Workspace {
  kind: 'project' | 'folder' | 'worktree';
  cwd: string;
  top: string;
  repository?: Repository;
  /** Absent when a worktree has been removed. */
  worktree?: Worktree;
}

/** The folder named for a task. One that exists under the default wins over a `worktrees` setting made since. */
export function workspaceFolder({ dir, configuration }: Reader, name: string): string {
  const { worktrees } = configuration.settings;
  const standard = dir.path('workspace', name);
  return !worktrees || fs.existsSync(standard) ? standard : path.resolve(dir.project, expandHome(worktrees), name);
}

/** The checkout in which verify is run on the base. */
export const baseFolder = (reader: Reader, id: string): string => workspaceFolder(reader, `${id}.base`);

export const isReadOnly = ({ configuration }: Reader, task: Task): boolean =>
  findAgent(task.agent, configuration)?.read_only ?? false;

/** Finds a task's workspace as it is, and creates nothing. */
export async function locate(reader: Reader, task: Task): Promise<Workspace> {
  const { project } = reader.dir;
  const repository = await findRepository(project);
  const top = workspaceFolder(reader, task.taskId);
  if (repository && task.head && !task.here) {
    return {
      kind: 'worktree',
      cwd: path.join(top, repository.prefix),
      top,
      repository,
      worktree: await findWorktree(repository, top),
    };
  }
  if (task.here || repository || isReadOnly(reader, task))
    return { kind: 'project', cwd: project, top: repository?.git.cwd ?? project, repository };
  return { kind: 'folder', cwd: top, top };
}
