import { listAgents } from '../../library/agents.ts';
import type { Call } from '../call.ts';
import { table } from '../table.ts';
import { printJson, printPainted } from '../terminal.ts';

export async function type({ dir, flags }: Call): Promise<void> {
  const agents = listAgents(dir);
  if (flags.json) return printJson(agents);
  const rows = agents.map(({ name, readOnly, source, chain, description }) => ({
    cells: [name, readOnly ? 'read-only' : 'writes', source, chain.join(', ')],
    notes: [description],
  }));
  printPainted(await table(['Agent', 'Access', 'From', 'Chain'], rows));
}
