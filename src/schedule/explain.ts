import { isDown } from '../providers/rest-policy.ts';
import { isNotInstalled } from '../providers/roster.ts';
import { entryName } from '../state/chain.ts';
import { isPlanned, type Task, title } from '../state/task.ts';
import { someOf } from '../text/plain.ts';
import { clock } from '../text/time.ts';
import type { Obstacle } from './availability.ts';
import type { Wait } from './decide.ts';
import type { SchedulerInput } from './input.ts';
import { cycleThrough } from './parents.ts';

export const NO_PROVIDER =
  'Install Claude Code, Codex or Gemini CLI, set an API key, or add your own program (see: agents providers)';

/** Why a task waits, and what to do if it needs a person. */
export function explainWait(task: Task, wait: Wait, input: SchedulerInput): string {
  switch (wait.type) {
    case 'hold':
      return `on hold, until: agents release ${task.partOf ?? task.taskId}`;
    case 'closed':
      return 'waits for `agents run`';
    case 'slot':
      return `waits for a free slot (${input.parallel} at once)`;
    case 'invalid':
      return wait.message;
    case 'at':
      return `starts at ${clock(wait.time, input.now)}`;
    case 'until':
      return `nothing starts after ${clock(wait.time, input.now)} (run --until); \`agents run\` lifts that`;
    case 'writer':
      return `waits for ${wait.id}, which is also writing in the project itself`;
    case 'parents':
      return parents(task, wait.ids, input);
    case 'providers':
      return providers(wait.obstacles, input.now, wait.forReviewer);
  }
}

function parents(task: Task, ids: string[], input: SchedulerInput): string {
  const unknown = ids.filter((id) => task.after?.includes(id) && !input.find(id));
  if (unknown.length > 0) return `unknown parent ${someOf(unknown)}; correct "after" in its file`;
  const cycle = cycleThrough(task, input.find);
  return cycle
    ? `dependency cycle: ${cycle.join(' → ')}; correct "after" in one of these files`
    : `waits for ${someOf(ids)}`;
}

function providers(obstacles: Obstacle[], now: number, forReviewer = false): string {
  const present = obstacles.filter(isWorthNaming);
  if (present.length === 0) {
    return `no provider in its chain is installed (${obstacles.map(({ entry }) => entry.provider).join(', ')}). ${NO_PROVIDER}`;
  }
  return `waits for ${forReviewer ? 'an independent reviewer' : 'a provider'}: ${states(present, now)}`;
}

/** How far a running goal or pipeline has got. */
export function explainProgress(task: Task, input: SchedulerInput, waits: ReadonlyMap<string, Wait>): string {
  const steps = input.stepsOf(task.taskId);
  if (steps === 'unreadable') return 'waits for the file of one of its steps to be mended';
  const reasons = steps.some(({ status }) => status === 'running')
    ? []
    : steps.flatMap((step) => {
        const wait = waits.get(step.taskId);
        const why = wait && explainWait(step, wait, input);
        // One that only follows another step is not the cause.
        return why && !(wait.type === 'parents' && why.startsWith('waits')) ? [`; "${title(step)}": ${why}`] : [];
      });
  const held = steps.some(({ hold }) => hold)
    ? `; the rest wait for: agents release ${task.taskId}`
    : (reasons[0] ?? '');
  if (task.kind === 'goal' && !task.planned) return `being planned${held}`;
  const counted = task.kind === 'goal' ? steps.filter((step) => isPlanned(step) && !step.discarded) : steps;
  return `${counted.filter(({ status }) => status === 'complete').length}/${counted.length} ${task.kind === 'goal' ? 'tasks' : 'stages'} done${held}`;
}

export const NONE_FREE = 'no provider is free';

/** Why a foreground task has failed. */
export function explainRefusal(task: Task, wait: Wait, input: SchedulerInput): string {
  return wait.type === 'providers' && wait.obstacles.some(isWorthNaming)
    ? `${NONE_FREE}: ${states(wait.obstacles.filter(isWorthNaming), input.now)}`
    : explainWait(task, wait, input);
}

const isWorthNaming = (obstacle: Obstacle): boolean => obstacle.type !== 'missing' || !isNotInstalled(obstacle.reason);

function states(obstacles: Obstacle[], now: number): string {
  const soonestFirst = obstacles.toSorted((a, b) => (a.until ?? Number.MAX_VALUE) - (b.until ?? Number.MAX_VALUE));
  return soonestFirst.map((obstacle) => state(obstacle, now)).join('; ');
}

function state(obstacle: Obstacle, now: number): string {
  const name = entryName(obstacle.entry) + (obstacle.host ? `@${obstacle.host}` : '');
  const until = obstacle.until === undefined ? '' : clock(obstacle.until, now);
  switch (obstacle.type) {
    case 'missing':
      return `${name} cannot run (${obstacle.reason})`;
    case 'away':
      return 'no worker that has one is connected';
    case 'excluded':
      return `${name} is left out by run --only, which \`agents run\` lifts`;
    case 'busy':
      return `${name} is busy`;
    case 'reserved':
      return `${name} keeps its reserve until ${until}`;
    case 'rest': {
      const { rest, entry } = obstacle;
      if (until) return `${name} is ${isDown(rest) ? 'down' : 'resting'} until ${until}`;
      const cause = rest.cause === 'manual' ? '' : ` (${rest.reason})`;
      return `${name} is down${cause} until \`agents providers up ${entry.provider}\`${obstacle.host ? ' there' : ''}`;
    }
  }
}
