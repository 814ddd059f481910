// An attempt that another program runs: an MCP client that has claimed the task, or a provider of the library.

import { isAlive } from '../../process/identity.ts';
import { hostedProvider } from '../../providers/roster.ts';
import { readProviderHosts } from '../../state/provider-hosts.ts';
import { shownAs } from '../../workspace/folders.ts';
import { prepare } from '../../workspace/prepare.ts';
import { revoke } from '../../workspace/revoke.ts';
import { saveWork } from '../../workspace/save.ts';
import { providerProgram } from './program.ts';
import type { Runner } from './runner.ts';

export const external: Runner = {
  prepare,

  async start(context, launch, rules, workspace) {
    const { task, claimant, entry: { provider: name = '' } = {} } = launch;
    const provider = claimant ? hostedProvider({ name }, []) : context.configuration.roster.get(name);
    const host = provider?.hostedBy?.find(({ id }) => id === task.guest) ?? provider?.hostedBy?.[0];
    const holder = claimant ?? (host?.process && { ...host.process, guest: host.id });
    if (!provider || !holder) throw new Error(`${name} can no longer be run`);
    const { fields } = await providerProgram(context, launch, provider, rules, workspace);
    return { fields: { ...fields, external: holder } };
  },

  isAlive(dir, _id, { external: holder }) {
    const hasClosed = holder?.guest && !readProviderHosts(dir).some((host) => host.id === holder.guest && host.process);
    return holder !== undefined && !hasClosed && isAlive(holder);
  },

  // A claim lasts as long as its server, and neither has a log that could fall silent.
  limits: (attempt) => (attempt.external?.guest ? ['time'] : []),

  async collect(context, { workspace, task, attempt, done }) {
    if (done?.attempt) return saveWork(context, workspace, task, attempt);
    const fields = await revoke(context, workspace, task);
    const left = `anything not handed in is left in ${shownAs(context.dir, workspace.top)}`;
    return {
      fields,
      attempt: fields.generation ? { reason: attempt.reason ? `${attempt.reason}; ${left}` : left } : {},
    };
  },

  lostReason: 'the program that held it ended',
};
