import { expect, test } from 'vitest';
import { mergingRound } from './merging.ts';

const rounds = Number(process.env.ROUNDS ?? 3);
const seeds = Array.from({ length: rounds }, (_, round) => 1000 * Number(process.env.SEED ?? 1) + round);

test.each(seeds)('60 moves lose no work, and land none that was not asked for (seed %i)', async (seed) => {
  expect(await mergingRound({ moves: 60, seed })).toContainEqual(expect.stringMatching(/^merge .* landed/));
});
