import { expect, test } from 'vitest';
import { AS_SAVED, read } from '../support/lists.ts';

test.each([
  '- one\n- two',
  '# Tonight\r\n\r\nSome words.\r\n\r\n* one\r\n\r\n## Later\r\n+ two  \r\n\r\nThe end.\r\n',
  'Left to do:\n7. one\n8) two\n',
  '- [ ] one\n- [x] done\n  - and its detail\n- [X] done\n- [-] dropped\n- ~~dropped~~\n- [] two\n-\n- [ ]\n',
  'Tonight:\n\n    - one\n    - two\n',
  '\t-\tone\n\t-\ttwo\n',
  '• one\n•\ttwo\n',
  '- one\n-two\n',
  '\x1b[32m- one\x1b[0m\n- two\n',
  '1.one\n2.\u00a0two\n',
  '- one\n\n* * *\n\n- two\n---\n',
  '---\ntags:\n  - work\n---\n- one\n- two\n',
  '- one\n\n<!--\n- hidden\n-->\n\n```\n- code\n```\n\n> - quoted\n\n- two\n',
  '[ ] one\n[x] done\n[] two\n',
  '-[ ] one\n- [ x ] done\n- [x]done\n- ✅ done\n*[ ] two\n',
  '# Notes\n- one\n- two\n',
  '# Notes\n## To do\n- one\n- two\n',
  '## Bugs\n- one\n## Features\n- [ ] two\n- [x] three\n- [x] four\n',
  '## Exporter\n- one\n- two\n## Done\n- [x] a\n- [x] b\n- [x] c\n',
  '## Completed orders page\n- one\n## Not done yet\n- two\n',
  '## Tags & notes\n- one\n## Open and closed loans\n- two\n',
  '## Release notes\n- one\n## Future\n- two\n',
  '- one\nDone:\n- old\nExporter:\n- two\n',
  '**Done**\n\n- old\n\nAnd these are still to be seen to.\n\n- one\n- two\n',
  '##Todo\n- one\n- two\n##Done\n- old\n',
  'TODO\n- one\n- two\n\nDONE\n- old\n',
  '- one\n- two\n- three\n  - [x] a\n  - [x] b\n',
])('%j holds two tasks', (text) => {
  expect(read(text).prompts).toEqual(['one', 'two']);
});

test.each([
  ['- one\n  - detail\n    - finer\n- two', 'one\n- detail\n  - finer'],
  ['- one \n  - detail\t\n- two', 'one\n- detail'],
  ['1. one\n  - detail\n2. two', 'one\n- detail'],
  ['- one\n\t- detail\n- two', 'one\n- detail'],
  ['- one, and\nmore\n- two', 'one, and\nmore'],
  ['- one\n\n  ```\n  • as it is\n  ```\n- two', 'one\n\n```\n• as it is\n```'],
  ['- ~~old~~ new\n- two', '~~old~~ new'],
  ['- **one**\n  --force is wrong\n- two', '**one**\n--force is wrong'],
])('%j keeps all that belongs to an item', (text, first) => {
  expect(read(text).prompts).toEqual([first, 'two']);
});

test.each([
  'Done',
  '✅ Completed (2031-05)',
  'Recently shipped',
  'Phase 1: Search — done',
  'Done in v1.2',
  'Not planned',
  'Non-goals',
  'Won’t do',
  'Things we will never do',
  "What we're NOT building",
  'Rejected ideas',
  'Out of scope for now',
  'Rejected, and why',
  'On hold',
  'Notes',
])('the items under "%s" are left out, and the heading is named', (heading) => {
  const { order, leftOut } = read(`## Exporter\n- the HEADER\n## ${heading}\n- the THEME\n## Importer\n- the PARSER\n`);
  expect(order).toEqual(['HEADER', 'PARSER']);
  expect(leftOut).toEqual({ THEME: expect.stringContaining(heading) });
});

test('a heading below "Done" does not open its items again', () => {
  expect(read('## Done\n### Bugs\n- the CRASH\n## Bugs\n- the HANG\n').order).toEqual(['HANG']);
});

test('in a list of boxes, a section with none is prose, and notes are given to every task', () => {
  const { order, leftOut, items } = read(
    '## Soon\n- [ ] ALPHA\n- [ ] BRAVO\n- [ ] DELTA\n## How we decide\n- by VOTE\n## Notes\n- keep it SMALL\n',
  );
  expect(order).toEqual(['ALPHA', 'BRAVO', 'DELTA']);
  expect(Object.keys(leftOut)).toEqual(['VOTE', 'SMALL']);
  expect(items[0].context).toBe('- keep it SMALL');
});

test.each([
  '- [ ] 1. first\n- [ ] 2. second\n',
  '- [ ] 1.2 needs a changelog\n- [ ] 1.3 needs a tag\n',
  '- [ ] T4821 the crash\n- [ ] T512 the hang\n',
  '- [x](https://example.com) is down\n- [ ] two\n',
])('%j is a plain list of two tasks', (text) => {
  const { format, order } = read(text);
  expect([format, order.length]).toEqual(['Markdown', 2]);
});

test.each(Object.keys(AS_SAVED))('a list saved with %s gives the same tasks', (how) => {
  const text = '# Café\n- [ ] naïve\n  - detail\n- [x] old\n- [ ] two\n';
  expect(read(AS_SAVED[how](text))).toEqual(read(text));
});

test.each([
  ['tasks.json', '{"items": [{"name": "one"}]}', 'not a format of task list'],
  ['tasks.json', '{"tasks": [{"id": 1, "title": "one", "passes": true}]}', 'not a format of task list'],
  ['tasks.txt', '[{"name": "one"}]', 'not a format of task list'],
  ['tasks.yaml', '- name: one\n  done: true\n', 'not a format of task list'],
  ['tasks.csv', 'id,title\n1,one\n', 'not a format of task list'],
  ['tasks.json', '{\n"master": {\n"tasks": [oops]}}', 'tasks.json:3: not valid JSON'],
  ['tasks.md', 'Only prose.', 'The formats are'],
  ['tasks.md', '- one\n<<<<<<< HEAD\n- two\n=======\n- three\n>>>>>>> other\n', 'tasks.md:2: a merge conflict'],
  ['tasks.md', Buffer.from('- one\n', 'utf16le'), 'Save it as UTF-8'],
])('%s holding %j is refused', (file, text, message) => {
  expect(() => read(text, file)).toThrow(message);
});

test('a list past a limit is refused', () => {
  expect(() => read('- one\n'.repeat(10_001))).toThrow('over the limit of 10,000 open items');
  expect(() => read('- [x] one\n'.repeat(200_001))).toThrow('over the limit of 200,000 lines');
});
