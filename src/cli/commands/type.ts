import { printJson, printPainted } from '../../terminal/print.ts';
import { table } from '../../terminal/table.ts';
import { listAgents } from '../../views/agents.ts';
import type { Call } from '../call.ts';

export async function type({ dir, flags }: Call): Promise<void> {
  const agents = listAgents(dir);
  if (flags.json) return printJson(agents);
  const rows = agents.map(({ name, readOnly, source, chain, description }) => ({
    cells: [name, readOnly ? 'read-only' : 'writes', source, chain.join(', ')],
    notes: [description],
  }));
  printPainted(await table(['Agent', 'Access', 'From', 'Chain'], rows));
}
