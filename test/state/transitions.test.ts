import { expect, test } from 'vitest';
import { refusalOf } from '../../src/state/kinds.ts';
import { phaseOf, transition } from '../../src/state/transitions.ts';

const task = (fields) => ({ taskId: 't', prompt: 'x', attempts: [], ...fields });

test.each([
  ['complete', 'running'],
  ['complete', 'failed'],
  ['failed', 'complete'],
  ['cancelled', 'complete'],
  ['running', 'running'],
])('a task cannot go from %s to %s', (from, status) => {
  expect(() => transition(task({ status: from }), { status })).toThrow(`Task t cannot go from ${from} to ${status}.`);
});

test("a task has its phase's data, and none that is left from the last", () => {
  const failure = { status: 'failed', error: 'its parent failed', blockedBy: 'p' };
  const failed = transition(task({ status: 'pending', tries: 1 }), failure);
  expect(phaseOf(failed)).toEqual(failure);
  const attempt = { step: 'work', pid: 7 };
  const running = transition(transition(failed, { status: 'pending' }), { status: 'running', attempt });
  expect(running).toEqual(task({ status: 'running', pid: 7, attempts: [attempt] }));
});

test.each([
  [{}, 'claim revise merge discard'],
  [{ partOf: 'g' }, 'claim revise merge discard'],
  [{ partOf: 'g', role: 'plan' }, 'claim merge'],
  [{ kind: 'goal' }, 'revise merge discard'],
  [{ kind: 'pipeline' }, 'discard'],
  [{ kind: 'chat' }, 'revise discard forget'],
])('a finished task with %j allows: %s', (fields, expected) => {
  const allows = (action) => !refusalOf(task({ status: 'complete', ...fields }), action);
  expect(['claim', 'revise', 'merge', 'discard', 'forget'].filter(allows).join(' ')).toBe(expected);
});
