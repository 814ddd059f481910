// Reads task lists. Each item of a test's list holds one word in capitals, by which it is known.
import fs from 'node:fs';
import path from 'node:path';
import { textOf } from '../../src/backlog/encoding.ts';
import { openWork } from '../../src/backlog/open-work.ts';
import { listIn, readList } from '../../src/backlog/read.ts';
import { temporaryFolder } from './project.ts';

export const word = (text) => text.match(/\b[A-Z]{4,}\b/)?.[0] ?? text;

function described({ format, items, outside }, file) {
  const { work, leftOut } = openWork(items, file);
  const needs = [...work].map(([item, needed]) => [word(item.prompt), ...needed.map(({ prompt }) => word(prompt))]);
  return {
    format,
    outside,
    items: [...work.keys()],
    prompts: [...work.keys()].map(({ prompt }) => prompt),
    /** In order, as "ITEM" or "ITEM < NEEDED NEEDED". */
    order: needs.map(([name, ...rest]) => (rest.length > 0 ? `${name} < ${rest.join(' ')}` : name)),
    leftOut: Object.fromEntries(leftOut.map(({ title, why }) => [word(title), why])),
  };
}

export const read = (content, file = 'tasks.md') => described(listIn(textOf(Buffer.from(content), file), file), file);

/** Writes some files, and reads one of them or a folder. */
export async function readFrom(files, from) {
  const folder = temporaryFolder();
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), text);
  }
  return described(await readList(path.join(folder, from)), from);
}

export const AS_SAVED = {
  'a byte-order mark and CRLF': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'CR alone': (text) => Buffer.from(text.replaceAll('\n', '\r')),
  'UTF-16': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'big-endian UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16(),
};
