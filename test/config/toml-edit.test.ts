import { parse } from 'smol-toml';
import { expect, test } from 'vitest';
import { editToml, valueAt } from '../../src/config/toml-edit.ts';

const FILES = [
  '',
  '# only a comment',
  '# top\n\n[providers.codex] # table\n# above\nmodel = "x#y" # beside\n\n# next\n[chains]\nreview = ["a", # one\n "b"]\n',
  'providers = { codex = { model = "x" } } # inline\nallow_dirs = [\n  "/a", # first\n  # between\n  "/b",\n]\n',
  'providers.codex.model = "x" # dotted\nsetup = """\n[ -e x ] # a string\n"""\n["chains"]\nreview = "a"',
];
const CHANGES = [
  { field: ['name'], value: 'a "quoted" $& name' },
  { field: ['allow_dirs'], value: ['/b', '/c'] },
  { field: ['providers', 'codex', 'model'], value: 'z' },
  { field: ['providers', 'codex', 'model'] },
  { field: ['providers', 'codex', 'mode'], value: 'api' },
  { field: ['providers', 'claude', 'mode'], value: 'api' },
  { field: ['chains', 'review'], value: ['b', 'c', 'd'] },
  { field: ['chains', 'review'] },
];

test.each(FILES)('every change to %j takes effect and keeps every comment', (text) => {
  for (const change of CHANGES) {
    const result = editToml(text, change);
    expect(result, JSON.stringify(change)).toBeDefined();
    expect(valueAt(parse(result), change.field)).toEqual(change.value);
    for (const comment of text.match(/# .*/g) ?? []) expect(result).toContain(comment);
  }
});

test('a new key stays above the next table’s comment', () => {
  expect(editToml('[kb]\nport = 1\n\n# mine\n[chains]\n', { field: ['kb', 'limit'], value: 2 })).toBe(
    '[kb]\nport = 1\nlimit = 2\n\n# mine\n[chains]\n',
  );
});
