import { loadPipeline } from '../config/pipelines.ts';
import { resolveChain, unknownProvider } from '../providers/chains.ts';
import { loadConfiguration } from '../rules/configuration.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, Refusal } from '../state/errors.ts';
import type { NewTask, Task } from '../state/task.ts';
import { PLANNER } from '../state/task.ts';
import { TaskStore } from '../state/task-store.ts';
import { buildIdOf, type Ruling, rulingOf } from '../workflows/pipeline.ts';
import type { FollowOptions } from './follow.ts';
import { followOne } from './follow.ts';
import type { StartOptions } from './start.ts';
import { startOne } from './start.ts';

export interface PipelineOptions extends Pick<StartOptions, 'chain' | 'providerHost' | 'onWarning'>, FollowOptions {
  /** The default is `default`. */
  pipeline?: string;
  rounds?: number | string;
  build?: boolean;
}

const MOST_ROUNDS = 10;

export async function runPipeline(dir: Directory, request: string, options: PipelineOptions): Promise<PipelineResult> {
  const since = Date.now();
  const task = await startOne(dir, request, {
    ...options,
    agent: PLANNER,
    wait: true,
    fields: pipelineFields(dir, options),
  });
  return pipelineResult(dir, await followOne(dir, task, { ...options, since }));
}

/** The stages are saved in the task, so that editing the pipeline does not change one that has begun. */
function pipelineFields(dir: Directory, { pipeline = 'default', rounds = 1, build }: PipelineOptions): NewTask {
  if (!/^\d+$/.test(String(rounds)) || Number(rounds) < 1 || Number(rounds) > MOST_ROUNDS)
    throw new InputError(`--rounds needs a whole number from 1 to ${MOST_ROUNDS}, not '${rounds}'.`);
  const stages = loadPipeline(dir, pipeline);
  const configuration = loadConfiguration(dir);
  for (const { name, chain = [] } of stages) {
    const problem = unknownProvider(resolveChain(chain, configuration), configuration.roster);
    if (problem) throw new InputError(`In pipeline '${pipeline}', role '${name}': ${problem}`);
  }
  return { kind: 'pipeline', stages, rounds: Number(rounds), build };
}

export type PipelineResult = Ruling & {
  taskId: string;
  /** The saved Markdown. */
  file: string;
  /** The id of the goal that `build` queued. */
  goal?: string;
};

function pipelineResult(dir: Directory, task: Task): PipelineResult {
  const { taskId } = task;
  if (task.status !== 'complete' || task.kind !== 'pipeline') {
    const next =
      task.status === 'failed' || task.status === 'cancelled'
        ? `agents retry ${taskId}, then agents wait ${taskId}`
        : `agents wait ${taskId}`;
    throw new Refusal(
      `The pipeline has no verdict${task.error ? `: ${task.error}` : ''}. To go on from where it stopped: ${next}`,
    );
  }
  const store = new TaskStore(dir).loadAll();
  const goal = store.has(buildIdOf(task)) ? buildIdOf(task) : undefined;
  return { ...rulingOf(task, store.stepsOf(taskId)), taskId, file: dir.pipelineFile(taskId), goal };
}
