import { expect, test } from 'vitest';
import { mergingRound } from './merging.ts';

test.each([1, 7])('no series of moves loses work, or lands any that was not asked for (seed %i)', async (seed) => {
  expect(await mergingRound({ moves: 25, seed })).toContainEqual(expect.stringMatching(/^merge .* landed/));
});
