import { type Candidate, type Queued, type QueueOptions, queueOnce } from '../daemon/sources.ts';
import type { Directory } from '../state/directory.ts';
import { draftTask, type StartOptions } from './start.ts';

export type { Candidate, PassedOver, Queued } from '../daemon/sources.ts';

export type ImportOptions = StartOptions & QueueOptions;

/** Queues a task for each candidate that is new to the agent, all or none. */
export async function queueSources(
  dir: Directory,
  candidates: readonly Candidate[],
  options: ImportOptions,
): Promise<Queued> {
  const prompts = candidates.map(({ prompt }) => prompt);
  const { draft, warnings } = await draftTask(dir, prompts, options);
  const queued = await queueOnce(dir, draft, candidates, options);
  if (queued.tasks.length > 0) for (const warning of warnings) options.onWarning?.(warning);
  return queued;
}
