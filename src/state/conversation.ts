// A conversation is a folder with one file for each turn, so that two chats can add to it at once.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { IGNORE_ALL } from './directory.ts';
import { createAtomic, listFolder, writeAtomic } from './files.ts';
import { readRecord } from './validate.ts';

const exchangeSchema = z.object({
  taskId: z.string(),
  message: z.string(),
  /** Who held the turn last. */
  provider: z.string(),
  /** Absent when the turn failed or was cancelled. */
  answer: z.optional(z.string()),
});

export type Exchange = z.output<typeof exchangeSchema>;

const turnFiles = (folder: string): string[] =>
  listFolder(folder)
    .filter((name) => /^\d+-.*\.json$/.test(name))
    .sort();

export const countExchanges = (folder: string): number => turnFiles(folder).length;

/** Newest first, and read only as far as the caller goes. */
export function* latestExchanges(folder: string): Generator<Exchange> {
  for (const name of turnFiles(folder).reverse()) {
    const exchange = readRecord(path.join(folder, name), exchangeSchema);
    if (exchange) yield exchange;
  }
}

/** The folder ignores itself, since `tasks_root` may be inside a repository. */
export function addExchange(folder: string, exchange: Exchange): void {
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  createAtomic(path.join(folder, '.gitignore'), IGNORE_ALL);
  writeAtomic(path.join(folder, `${Date.now()}-${exchange.taskId}.json`), `${JSON.stringify(exchange, null, 2)}\n`);
}
