import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod/mini';
import { readRecord } from '../../src/state/validate.ts';
import { temporaryFolder } from '../support/project.ts';

test('a record in a folder that cannot be entered counts as absent', () => {
  // A link to itself, since permissions would not stop root.
  const folder = path.join(temporaryFolder(), 'loop');
  fs.symlinkSync(folder, folder);
  expect(readRecord(path.join(folder, 'record.json'), z.object({}))).toBeUndefined();
});
