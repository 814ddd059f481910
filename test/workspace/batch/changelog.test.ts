import { expect, test } from 'vitest';
import { joinEntries } from '../../../src/workspace/batch/changelog.ts';

const lines = (text) => (text ? `${text.replaceAll('|', '\n')}\n` : '');
const conflict = (before, ours, theirs, after) =>
  `${lines(before)}<<<<<<< a\n${lines(ours)}||||||| b\n=======\n${lines(theirs)}>>>>>>> c\n${lines(after)}`;

test.each([
  ['entries', ['## Next', '- a', '- b', '- old'], '## Next|- a|- b|- old'],
  ['entries that end alike', ['## Next', '- a|  Thanks!', '- b|  Thanks!', ''], '## Next|- a|  Thanks!|- b|  Thanks!'],
  [
    'entries that begin alike',
    ['## Next', '- parser:|  a', '- parser:|  b', ''],
    '## Next|- parser:|  a|- parser:|  b',
  ],
  [
    'sections that partly agree',
    ['# Log|', '## Next||### Added||- a||### Fixed||- f|', '## Next||### Added||- b||### Security||- s|', '## 1.0'],
    '# Log||## Next||### Added||- a|- b||### Fixed||- f||### Security||- s||## 1.0',
  ],
  [
    'an entry, after one that opens the next section',
    ['### Added', '- a||### Removed||- r', '- b', ''],
    '### Added|- a|- b||### Removed||- r',
  ],
  ['underlined headings', ['', 'Next|----||* a|', 'Next|----||* b|', '1.0|---'], 'Next|----||* a|* b||1.0|---'],
  ['paragraphs', ['', '## Next||One.|', '## Next||Two.|', '## 1.0'], '## Next||One.||Two.||## 1.0'],
])('%s are joined', (_, sides, expected) => {
  expect(joinEntries(conflict(...sides))).toBe(lines(expected));
});

test('entries are not joined where one would come under another version', () => {
  expect(joinEntries(conflict('## 2.0', '## 1.9|- a', '### Fixed|- b', '## 1.0'))).toBeUndefined();
});
