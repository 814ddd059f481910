import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LineReader } from '../../src/providers/lines.ts';
import { temporaryFolder } from '../support/project.ts';

function drain(reader) {
  const lines = [];
  for (let more = reader.next(); more; more = reader.next()) lines.push(...more);
  return lines;
}

test('gives the same lines wherever the writes are cut, inside a letter too', () => {
  const file = path.join(temporaryFolder(), 'log');
  const line = fc.string({ unit: 'grapheme', minLength: 1 });
  const property = fc.property(fc.array(line), fc.integer({ min: 1, max: 9 }), (lines, step) => {
    fs.writeFileSync(file, '');
    const bytes = Buffer.from(lines.join('\n'));
    const reader = new LineReader(file, 1000);
    const read = [];
    for (let at = 0; at < bytes.length; at += step) {
      fs.appendFileSync(file, bytes.subarray(at, at + step));
      read.push(...drain(reader));
    }
    expect([...read, ...reader.rest()]).toEqual(lines);
  });
  fc.assert(property, { seed: 1, numRuns: 50 });
});

test('keeps only the start of an endless line', () => {
  const file = path.join(temporaryFolder(), 'log');
  fs.writeFileSync(file, `${'x'.repeat(3_000_000)}\nnext\n`);
  expect(drain(new LineReader(file, 10))).toEqual(['x'.repeat(10), 'next']);
});
