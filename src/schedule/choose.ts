import type { Entry } from '../state/chain.ts';
import { type Attempt, authors, currentAttempts, type Task } from '../state/task.ts';
import { type Obstacle, obstacleTo, worldOf } from './availability.ts';
import type { Rules, World } from './world.ts';

export type Choice = { entry: Entry } | { obstacles: Obstacle[]; forReviewer?: boolean };

/** The provider for a task's next work or review attempt. */
export function choose(
  task: Task,
  step: 'work' | 'review',
  rules: Rules,
  world: World,
  load: ReadonlyMap<string, number>,
): Choice {
  const last = currentAttempts(task).findLast((attempt) => attempt.step === step);
  const firstFree = (chain: Entry[]): Choice => {
    const obstacles: Obstacle[] = [];
    for (const entry of inTurn(chain, last)) {
      const obstacle = obstacleTo(entry, worldOf(task, world), load, world.foreground.has(task.taskId));
      if (!obstacle) return { entry };
      obstacles.push(obstacle);
    }
    return { obstacles };
  };
  if (step === 'work') return firstFree(rules.chain);

  const chain = rules.reviewChain ?? rules.chain;
  const wrote = authors(task);
  const independent = firstFree(chain.filter(({ provider }) => !wrote.includes(provider)));
  if ('entry' in independent) return independent;
  // An author reviews only when nobody else will be back in time.
  const since = currentAttempts(task).findLast((attempt) => attempt.step !== 'review')?.endedAt;
  const deadline = (since ? Date.parse(since) : world.now) + rules.reviewWait;
  const coming = independent.obstacles.filter(({ type, until }) => type === 'busy' || (until ?? Infinity) <= deadline);
  return coming.length > 0 ? { obstacles: coming, forReviewer: true } : firstFree(chain);
}

/** After a failure the next in the chain goes first. A repair goes back to whoever did the work. */
function inTurn(chain: Entry[], last: Attempt | undefined): Entry[] {
  const index = chain.findIndex(({ provider, model }) => provider === last?.provider && model === last?.model);
  if (!last || index === -1) return chain;
  const start = last.outcome === 'ok' || last.lostConversation ? index : index + 1;
  return [...chain.slice(start), ...chain.slice(0, start)];
}
