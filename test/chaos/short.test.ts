import { expect, test } from 'vitest';
import { chaosRound, NOTHING_WRONG } from './round.ts';

test('60 tasks survive 12 kills of the daemon', async () => {
  expect(await chaosRound({ tasks: 60, kills: 12, seed: 1 })).toEqual(NOTHING_WRONG);
});

test('10 tasks in git survive 10 kills of the daemon', async () => {
  expect(await chaosRound({ tasks: 10, kills: 10, seed: 2, git: true })).toEqual(NOTHING_WRONG);
});
