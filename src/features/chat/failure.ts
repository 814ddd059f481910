import { loadConfiguration } from '../../rules/configuration.ts';
import { rulesFor } from '../../rules/rules.ts';
import { NO_PROVIDER } from '../../schedule/explain.ts';
import type { Directory } from '../../state/directory.ts';
import { ending } from '../../state/messages.ts';
import type { Task } from '../../state/task.ts';
import { clock } from '../../text/time.ts';
import { describeProviders, type ProviderStatus } from '../../views/providers.ts';

/** For each provider that could have answered a failed turn: why it did not, and what to do. */
export function explainFailure(dir: Directory, task: Task): { why: string; next?: string }[] {
  const configuration = loadConfiguration(dir);
  const rules = rulesFor(task, configuration);
  if (typeof rules === 'string') return [{ why: rules }];
  const chain = [...new Set(rules.chain.map(({ provider }) => provider))].flatMap((name) =>
    describeProviders(configuration, new Set([name])),
  );
  const absent = chain.filter(({ name }) => configuration.roster.get(name)?.notInstalled);
  const present = chain.filter((provider) => !absent.includes(provider));
  const lines = present.map((provider) => explain(task, provider));
  if (absent.length === 0) return lines;
  const why = `Not installed: ${absent.map(({ name }) => name).join(', ')}`;
  return [...lines, { why, next: present.length === 0 ? NO_PROVIDER : undefined }];
}

function explain(task: Task, { name, state, until, reason, advice }: ProviderStatus): { why: string; next?: string } {
  const attempt = task.attempts.findLast(({ provider }) => provider === name);
  const standing =
    state === 'up'
      ? `was not tried (${task.error})`
      : `${state === 'missing' ? 'cannot run' : `is ${state}`} (${reason})`;
  return {
    why: attempt ? ending({ ...attempt, resetAt: undefined }) : `${name} ${standing}`,
    next: until
      ? `It is back at ${clock(until)}. To try it sooner: agents providers up ${name}`
      : (advice ?? (attempt && `For its output: agents logs ${task.taskId}`)),
  };
}
