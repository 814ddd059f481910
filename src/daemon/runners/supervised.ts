// The usual attempt: a process tree on this machine, under a supervisor that outlives the daemon.

import path from 'node:path';
import { preparationsOf } from '../../gates/flow.ts';
import { markerOf, treeOf } from '../../process/attempt-tree.ts';
import { MARKER } from '../../process/environment.ts';
import { isAlive } from '../../process/identity.ts';
import { supervise } from '../../process/supervisor.ts';
import { stopTree } from '../../process/tree.ts';
import { environmentFor } from '../../providers/roster.ts';
import type { Rules } from '../../rules/rules.ts';
import type { Launch } from '../../schedule/decide.ts';
import type { Workspace } from '../../workspace/locate.ts';
import { locate } from '../../workspace/locate.ts';
import { prepare, prepareBase } from '../../workspace/prepare.ts';
import { saveWork } from '../../workspace/save.ts';
import type { Context } from '../context.ts';
import type { Program } from './program.ts';
import { providerProgram } from './program.ts';
import type { Runner } from './runner.ts';

export const supervised: Runner = {
  prepare,

  async start(context, launch, rules, workspace) {
    const { dir, configuration } = context;
    const { task, entry } = launch;
    const id = task.taskId;
    const provider = entry && configuration.roster.get(entry.provider);
    if (entry && (!provider || provider.missing)) throw new Error(`${entry.provider} can no longer be run`);
    const { argv, cwd, stdin, fields, ...program } = await (provider
      ? providerProgram(context, launch, provider, rules, workspace)
      : gateProgram(context, launch, rules, workspace));
    const ceilings = [path.dirname(workspace.top), program.env.GIT_CEILING_DIRECTORIES ?? []].flat();
    const env = {
      ...program.env,
      // Without its own .git, which an agent can delete, git would climb to whatever repository lies above the folder.
      ...(workspace.kind !== 'project' && { GIT_CEILING_DIRECTORIES: ceilings.join(':') }),
      PWD: cwd,
      AGENTS_DIR: dir.root,
      AGENTS_TASK_ID: id,
      [MARKER]: markerOf(dir, id),
    };
    const attempt = task.attempts.length + 1;
    const files = { ...dir.outputFiles(id, attempt), stdin, done: dir.taskFile(id, 'done') };
    const { identity, go, abandon } = await supervise({ argv, cwd, env, attempt, files }, () => context.wake(id));
    return { fields: { ...fields, pid: identity.pid, pidStart: identity.start }, go, abandon };
  },

  isAlive: (dir, id, attempt) => isAlive(treeOf(dir, id, attempt).supervisor),

  limits: () => ['time', 'silence'],

  async stop(context, task, attempt, { justSeen, ...how }) {
    // Trouble with git must not leave the attempt running.
    const found = await locate(context, task).catch(() => undefined);
    const workspace = found?.kind === 'project' ? undefined : found?.top;
    await stopTree({ ...treeOf(context.dir, task.taskId, attempt), justSeen, workspace }, how);
  },

  collect: (context, { workspace, task, attempt }) => saveWork(context, workspace, task, attempt),

  lostReason: 'its supervisor was killed, or the machine restarted',
};

async function gateProgram(context: Context, launch: Launch, rules: Rules, workspace: Workspace): Promise<Program> {
  const { task, command = '', onBase } = launch;
  const program = { env: environmentFor(context.configuration.roster), stdin: '/dev/null', fields: {} };
  if (!onBase || !workspace.repository || !task.startCommit)
    return { ...program, argv: ['/bin/sh', '-c', command], cwd: workspace.cwd };
  const { cwd } = await prepareBase(context, workspace.repository, task, task.startCommit);
  const inTurn = 'for each; do /bin/sh -c "$each" || exit; done';
  return { ...program, argv: ['/bin/sh', '-c', inTurn, 'sh', ...preparationsOf(task, rules), command], cwd };
}
