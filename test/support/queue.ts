// A queue for the pure scheduler, with one provider that is always free.
import { nextStep } from '../../src/gates/flow.ts';

/** `tasks` maps each id to its fields, oldest first. */
export function schedulerInput(tasks, more = {}) {
  const all = new Map(
    Object.entries(tasks).map(([taskId, fields]) => [
      taskId,
      { taskId, prompt: taskId, status: 'pending', attempts: [], ...fields },
    ]),
  );
  const gates = { verify: 'test' };
  return {
    now: Date.parse('2026-06-10T23:00:00Z'),
    tasks: [...all.values()].filter(({ status }) => status === 'pending' || status === 'running'),
    find: (id) => all.get(id),
    stepsOf: (id) => [...all.values()].filter(({ partOf }) => partOf === id),
    rules: () => ({ chain: [{ provider: 'a' }], gates, trials: {}, readOnly: false, repairs: 2 }),
    nextStep,
    providers: new Map([['a', { record: { rests: [] } }]]),
    launching: new Map(),
    brokenGates: [],
    brokenGateOf: () => undefined,
    awaited: new Set(),
    parallel: 10,
    ...more,
  };
}

export const launched = ({ launches }) => launches.map(({ task }) => task.taskId);
