import { expect, test } from 'vitest';
import { identify } from '../../src/backlog/identity.ts';
import { isOpen } from '../../src/backlog/item.ts';
import { readMarkdown } from '../../src/backlog/markdown.ts';
import { tickBoxes } from '../../src/backlog/tick.ts';
import { AS_SAVED } from '../support/lists.ts';

const openKeys = (text, earlier = []) =>
  [...identify(readMarkdown(text, 'TODO.md').items, earlier)].filter(([item]) => isOpen(item));
const keysIn = (text) => openKeys(text).map(([, key]) => key);

test.each([
  ['moved, wrapped and given a detail', '## A\n- fix the crash\n', '## B\n* Fix the\n  crash\n  - on Mondays\n', []],
  ['joined by a twin above it', '## B\n- crash\n', '## A\n- crash\n## B\n- crash\n', ['A crash']],
  ['ticked, with a twin added', '## B\n- [ ] crash\n', '## A\n- [ ] crash\n## B\n- [x] crash\n', ['A crash']],
  ['left alone beside an old twin', '- [x] update\n- [ ] update\n', '- [x] update\n- [ ] update\n', []],
  ['left when its old twin goes', '- [x] update\n- [ ] update\n', '- [ ] update\n', []],
  ['renumbered', '- [ ] T001 a\n- [ ] T002 b\n', '- [ ] T001 new\n- [ ] T002 a\n- [ ] T003 b\n', ['T001 new']],
  ['reworded under its number', '- [ ] T001 a\n', '- [ ] T001 a, but better\n', []],
  ['reworded with no number', '- a\n', '- a, but better\n', ['a, but better']],
])('an item that is %s', (_, before, after, added) => {
  const earlier = keysIn(before);
  const fresh = openKeys(after, earlier).filter(([, key]) => !earlier.includes(key));
  expect(fresh.map(([{ headings, prompt }]) => [...headings, prompt].join(' '))).toEqual(added);
});

const tick = (bytes, keys) => tickBoxes(Buffer.from(bytes), 'TODO.md', keys);

test.each(Object.keys(AS_SAVED))('a tick changes nothing else in a list saved with %s', (how) => {
  const text = '---\ntags: [a]\n---\n```\n- [ ] café\n```\n* [ ] one  \n*\t[ ] café [ ] \n  - [ ] detail\n- [ ] last';
  const { bytes } = tick(AS_SAVED[how](text), [keysIn(text)[1]]);
  expect(bytes).toEqual(AS_SAVED[how](text.replace('\t[ ]', '\t[x]')));
});

test.each([
  ['- [ ] a\n- [ ] b\n', '## Now\n- [ ] b\n- [] a\n', '## Now\n- [ ] b\n- [x] a\n', 'ticked'],
  ['- [ ] 1. a\n  - [-] 1.1 b\n', undefined, '- [ ] 1. a\n  - [x] 1.1 b\n', 'ticked'],
  ['- [ ] a [ ]\n', '- [X] a [ ]\n', undefined, 'was-ticked'],
  ['- [ ] a\n', '- [ ] a, and more\n', undefined, 'lost'],
  ['- [ ] T001 a\n', '- [ ] T001 b\n', undefined, 'lost'],
  ['## A\n- [ ] crash\n## B\n- [ ] crash\n', '## B\n- [ ] crash\n', undefined, 'lost'],
  ['## A\n- [ ] crash\n', '## B\n- [ ] crash\n## C\n- [ ] crash\n', undefined, 'lost'],
])('the first task of %j, in %j', (queued, now = queued, expected = now, result) => {
  const { bytes, results } = tick(now, keysIn(queued).slice(0, 1));
  expect([bytes.toString(), results]).toEqual([expected, [result]]);
});

test('two identical items each get a tick', () => {
  const text = '- [ ] a\n- [ ] a\n';
  expect(tick(text, keysIn(text)).bytes.toString()).toBe('- [x] a\n- [x] a\n');
});
