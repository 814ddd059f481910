import { expect, test } from 'vitest';
import { loadCases, writeFiles } from '../../src/config/evals.ts';
import { Directory } from '../../src/state/directory.ts';
import { temporaryFolder } from '../support/project.ts';

const HEAD = 'skill = "code"\nprompt = "Do it."\n';

function load(files) {
  const root = temporaryFolder();
  writeFiles(`${root}/evals`, files);
  return new Map(loadCases(new Directory(root)).map((each) => [each.name, each]));
}

test('a project adds, replaces and skips cases', () => {
  const text = `${HEAD}check = "1"`;
  const cases = load({ 'Mine.toml': text, 'code-csv.toml': text, 'code-pool.toml': 'skip = true', '.#mine.toml': '?' });
  expect(cases.get('mine').prompt).toBe('Do it.');
  expect(cases.get('code-csv').writes).toEqual([]);
  expect([cases.has('code-pool'), cases.has('code-free-time')]).toEqual([false, true]);
});

test.each([
  ['', /a.toml: nothing scores this case/],
  ['chek = "1"', /a.toml:3: 'chek' is not a setting here.*'check'/],
  ['check = 1 2', /a.toml:3: not valid TOML/],
  ['[facts]', /a.toml:3: 'facts' is empty/],
  ['check = "1"\nwrites = ["/a"]', /a.toml:4: .* must be a path inside/],
  ['check = "1"\n[files]\n"../a" = ""', /a.toml:\d: .* must be a path inside/],
  ['check = "1"\n[hidden]\n"a/../../b" = ""', /must be a path inside/],
  ['check = "1"\n[files]\n".git/config" = ""', /must be a path inside/],
  ['check = "1"\n[files]\na = ""\n"a/b" = ""', /a.toml:5: 'a' is both a file and a folder/],
  ['check = "1"\nwrites = "a"\n[hidden]\na = ""', /a.toml:4: 'a' is in both/],
  ['bugs = [{ file = "a", text = "x" }]', /a.toml:3: 'bugs' names 'a'/],
  ['bugs = [{ file = "a", text = "x" }]\n[files]\na = "xx"', /a.toml:3: "x" must occur once in 'a', not 2/],
  ['mutants = [{ file = "a", right = "x", wrong = "" }]', /a.toml:3: 'mutants' needs 'writes'/],
])('%j is refused', (text, message) => {
  expect(() => load({ 'a.toml': HEAD + text })).toThrow(message);
});
