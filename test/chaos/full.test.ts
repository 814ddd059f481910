import { expect, test } from 'vitest';
import { chaosRound, NOTHING_WRONG } from './round.ts';

const seed = Number(process.env.SEED ?? 1);

test(`1,000 tasks survive 200 kills of the daemon (SEED=${seed})`, async () => {
  expect(await chaosRound({ tasks: 1000, kills: 200, seed })).toEqual(NOTHING_WRONG);
});

test(`100 tasks in git survive 100 kills of the daemon (SEED=${seed})`, async () => {
  expect(await chaosRound({ tasks: 100, kills: 100, seed, git: true })).toEqual(NOTHING_WRONG);
});
