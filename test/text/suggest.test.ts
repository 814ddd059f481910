import { expect, test } from 'vitest';
import { suggest } from '../../src/text/suggest.ts';

test('of two choices that are as close, it suggests the one of the same length', () => {
  expect(suggest('--wiat', ['--at', '--wait'])).toBe(" Did you mean '--wait'?");
});
