// A tree is a project's files: an object from path to content. Each byte is one character, so any file survives.
import fs from 'node:fs';
import path from 'node:path';
import { write } from '../tools.mjs';
import { isTest } from './projects.mjs';

export const readTree = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((file) => fs.statSync(path.join(folder, file)).isFile())
      .sort()
      .map((file) => [file, fs.readFileSync(path.join(folder, file), 'latin1')]),
  );

export function writeTree(folder, tree) {
  for (const [file, text] of Object.entries(tree)) write(path.join(folder, file), Buffer.from(text, 'latin1'));
}

const only = (tree, wanted) => Object.fromEntries(Object.entries(tree).filter(([file]) => wanted(file)));

/** Null deletes a file. */
export function edited(tree, edits) {
  const all = { ...tree, ...edits };
  return only(all, (file) => all[file] !== null);
}

export const crossed = ({ code, tests }) => ({ ...only(code, (file) => !isTest(file)), ...only(tests, isTest) });

export const changedFiles = (one, other) =>
  Object.keys({ ...one, ...other }).filter((file) => one[file] !== other[file]);

export const manifestOf = (tree) => JSON.parse(tree['package.json']);
export const asJson = (value) => `${JSON.stringify(value, null, 2)}\n`;
