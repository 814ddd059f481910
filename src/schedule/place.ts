// Which machine runs a task's next step, and with which provider.
import { currentAttempts, isErrand, MAX_PROMPT, openAttempt, type Task } from '../state/task.ts';
import { currentLoad, type Obstacle } from './availability.ts';
import { choose } from './choose.ts';
import type { Launch, Wait } from './decide.ts';
import { nextStep } from './steps.ts';
import type { Rules, World } from './world.ts';

/** This machine, or a worker. It counts what a decision gives it. */
export interface Place {
  host?: string;
  /** With this machine's providers. */
  world: World;
  load: Map<string, number>;
  slots: number;
}

export function workerPlaces(world: World): Place[] {
  return (world.cluster?.hosts ?? []).map(({ name, slots, providers }) => {
    const held = world.tasks.filter(
      (task) => (openAttempt(task)?.host ?? world.launching.get(task.taskId)?.host) === name,
    );
    return { host: name, world: { ...world, providers }, load: currentLoad(world, name), slots: slots - held.length };
  });
}

/** The briefing must leave room under the limit of a prompt there. */
export const mayTravel = (task: Task, world: World): boolean =>
  world.cluster !== undefined && !task.here && !isErrand(task) && task.prompt.length < MAX_PROMPT / 8;

/** The earliest entry of the chain that is free on any machine with a slot. Of equals, this machine goes first. */
export function placeStep(
  task: Task,
  rules: Rules,
  here: Place,
  workers: readonly Place[],
  hasSlot: boolean,
): Launch | Wait {
  if (!mayTravel(task, here.world)) return onPlace(task, nextStep(task, rules), rules, here);
  // A worker runs setup by itself, in each worktree that it makes.
  const next = nextStep({ ...task, prepared: true }, rules);
  const last = currentAttempts(task).at(-1)?.host;
  const places = [here, ...workers.toSorted((a, b) => b.slots - a.slots)];
  // The tests run where the work was done, if they can.
  if (next.step === 'verify') places.sort((a, b) => Number(b.host === last) - Number(a.host === last));
  const options = places.map((place) => ({ place, result: onPlace(task, next, rules, place) }));
  const obstacles = options.flatMap(({ place: { host }, result }) =>
    'obstacles' in result ? result.obstacles.map((obstacle) => ({ ...obstacle, host })) : [],
  );
  const forReviewer = options.some(({ result }) => 'forReviewer' in result && result.forReviewer);
  const able = options.flatMap(({ place, result }) =>
    'type' in result || (forReviewer && result.byAuthor) ? [] : [{ place, launch: result }],
  );
  const independent = able.filter(({ launch }) => !launch.byAuthor);
  const [best] = (independent.length > 0 ? independent : able)
    .filter(({ place }) => (place.host ? place.slots > 0 : hasSlot))
    .sort((a, b) => (a.launch.turn ?? 0) - (b.launch.turn ?? 0));
  if (best?.place.host) return { ...best.launch, host: best.place.host };
  if (best) return onPlace(task, nextStep(task, rules), rules, here);
  if (able.length > 0) return { type: 'slot' };
  const [first] = rules.chain;
  const mayCome = here.world.cluster?.unsettled || obstacles.every(({ type }) => type === 'missing');
  const away: Obstacle[] = first && mayCome ? [{ entry: first, type: 'away' }] : [];
  return {
    type: 'providers',
    obstacles: [...obstacles.filter(({ type, host }) => type !== 'missing' || !host), ...away],
    forReviewer,
  };
}

function onPlace(task: Task, next: ReturnType<typeof nextStep>, rules: Rules, { world, load }: Place): Launch | Wait {
  if (next.step === 'setup' || next.step === 'verify') return { task, ...next };
  const choice = choose(task, next.step, rules, world, load);
  return 'entry' in choice ? { task, ...next, ...choice } : { type: 'providers', ...choice };
}
