import { expect, test } from 'vitest';
import { lossInCode, lossInTests } from '../../src/workspace/batch/both-sides.ts';

const file = (names, ...cases) =>
  `import { ${names} } from './calc.js';\n${cases.map((name) => `test('${name}', () => {\n  check(${name}());\n});\n`).join('')}`;
const SIDES = {
  base: file('add', 'add'),
  ours: file('add, half', 'add', 'half'),
  theirs: file('add, twice', 'add', 'twice'),
};
const WHOLE = file('add, half, twice', 'add', 'half', 'twice');

test.each([
  ['both cases, and one import for both', WHOLE],
  ['in another order', file('add, twice, half', 'twice', 'add', 'half')],
  ['indented otherwise, with CRLF', WHOLE.replaceAll('  ', '\t').replaceAll('\n', '\r\n')],
  ['with the import over several lines', WHOLE.replace('{ add, half, twice }', '{\n  add,\n  half,\n  twice,\n}')],
])('tests are kept: %s', (_, resolved) => {
  expect(lossInTests({ ...SIDES, resolved })).toBeUndefined();
});

test.each([
  ["one side's case is gone", file('add, half, twice', 'add', 'half')],
  ['an old case is gone', file('add, half, twice', 'half', 'twice')],
  ['an assertion is gone', WHOLE.replace('  check(twice());\n', '')],
  ['a case is skipped', WHOLE.replace("test('twice'", "test.skip('twice'")],
  ['a case is commented out', WHOLE.replace("test('twice'", "/*\ntest('twice'").concat('*/\n')],
  ['it returns early', WHOLE.replace('  check(half', '  return;\n  check(half')],
  ['an old line is changed', WHOLE.replace('check(add())', 'check(true)')],
  ['the file is deleted', ''],
])('tests are lost: %s', (_, resolved) => {
  expect(lossInTests({ ...SIDES, resolved })).toMatch(/drops|neither/);
});

test('a case that one side removed may stay removed', () => {
  const sides = { base: 'a()\nb()\n', ours: 'a()\n', theirs: 'a()\nb()\nc()\n' };
  expect(lossInTests({ ...sides, resolved: 'a()\nc()\n' })).toBeUndefined();
});

test.each([
  ['rewritten to do both', 'f(x, { a, b })\n', false],
  ['one side only', 'f(x, a)\n', true],
])('code: %s', (_, resolved, isLost) => {
  expect(lossInCode({ base: 'f(x)\n', ours: 'f(x, a)\n', theirs: 'f(x, b)\n', resolved }) !== undefined).toBe(isLost);
});

test('code may take the side that holds the other', () => {
  expect(
    lossInCode({ base: 'f(x)\n', ours: 'f(x, a)\n', theirs: 'f(x, a, b)\n', resolved: 'f(x, a, b)\n' }),
  ).toBeUndefined();
});
