// Which machine runs a task's next step, and with which provider.

import type { Rules } from '../rules/rules.ts';
import { takesSlot } from '../state/kinds.ts';
import { currentAttempts, MAX_PROMPT, openAttempt, type Task } from '../state/task.ts';
import { currentLoad, type Obstacle } from './availability.ts';
import { choose } from './choose.ts';
import type { Launch, Wait } from './decide.ts';
import type { NextStep, SchedulerInput } from './input.ts';

/** This machine, or a worker. It counts what a decision gives it. */
export interface Machine {
  host?: string;
  /** With this machine's providers. */
  input: SchedulerInput;
  load: Map<string, number>;
  slots: number;
}

export function workerMachines(input: SchedulerInput): Machine[] {
  return (input.cluster?.hosts ?? []).map(({ name, slots, providers }) => {
    const held = input.tasks.filter(
      (task) => (openAttempt(task)?.host ?? input.launching.get(task.taskId)?.host) === name,
    );
    return { host: name, input: { ...input, providers }, load: currentLoad(input, name), slots: slots - held.length };
  });
}

/** The briefing must leave room under the limit of a prompt there. */
export const mayTravel = (task: Task, input: SchedulerInput): boolean =>
  input.cluster !== undefined && !task.here && takesSlot(task) && task.prompt.length < MAX_PROMPT / 8;

/** The earliest entry of the chain that is free on any machine with a slot. Of equals, this machine goes first. */
export function chooseMachine(
  task: Task,
  rules: Rules,
  here: Machine,
  workers: readonly Machine[],
  hasSlot: boolean,
): Launch | Wait {
  const { nextStep } = here.input;
  if (!mayTravel(task, here.input)) return onMachine(task, nextStep(task, rules), rules, here);
  // A worker runs setup by itself, in each worktree that it makes.
  const next = nextStep({ ...task, prepared: true }, rules);
  const last = currentAttempts(task).at(-1)?.host;
  const machines = [here, ...workers.toSorted((a, b) => b.slots - a.slots)];
  // The tests run where the work was done, if they can.
  if (next.command) machines.sort((a, b) => Number(b.host === last) - Number(a.host === last));
  const options = machines.map((machine) => ({ machine, result: onMachine(task, next, rules, machine) }));
  const obstacles = options.flatMap(({ machine: { host }, result }) =>
    'obstacles' in result ? result.obstacles.map((obstacle) => ({ ...obstacle, host })) : [],
  );
  const forReviewer = options.some(({ result }) => 'forReviewer' in result && result.forReviewer);
  const able = options.flatMap(({ machine, result }) =>
    'type' in result || (forReviewer && result.byAuthor) ? [] : [{ machine, launch: result }],
  );
  const independent = able.filter(({ launch }) => !launch.byAuthor);
  const [best] = (independent.length > 0 ? independent : able)
    .filter(({ machine }) => (machine.host ? machine.slots > 0 : hasSlot))
    .sort((a, b) => (a.launch.turn ?? 0) - (b.launch.turn ?? 0));
  if (best?.machine.host) return { ...best.launch, host: best.machine.host };
  if (best) return onMachine(task, nextStep(task, rules), rules, here);
  if (able.length > 0) return { type: 'slot', parallel: here.input.parallel };
  const [first] = rules.chain;
  const mayCome = here.input.cluster?.unsettled || obstacles.every(({ type }) => type === 'missing');
  const away: Obstacle[] = first && mayCome ? [{ entry: first, type: 'away' }] : [];
  return {
    type: 'providers',
    obstacles: [...obstacles.filter(({ type, host }) => type !== 'missing' || !host), ...away],
    forReviewer,
  };
}

function onMachine(task: Task, next: NextStep, rules: Rules, { input, load }: Machine): Launch | Wait {
  if (next.command) return { task, ...next };
  const choice = choose(task, next.step, rules, input, load);
  return 'entry' in choice ? { task, ...next, ...choice } : { type: 'providers', ...choice };
}
