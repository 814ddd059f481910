import * as z from 'zod/mini';
import type { Directory } from '../../state/directory.ts';
import { writeAtomic } from '../../state/files.ts';
import { readRecord } from '../../state/validate.ts';

const KEPT = 200;
const MAX_ENTRY = 10_000;

const fileOf = (dir: Directory): string => dir.path('contexts', '.history.json');

/** What was typed in this project's chats, newest first. */
export const readHistory = (dir: Directory): string[] => readRecord(fileOf(dir), z.array(z.string())) ?? [];

/** A chat that has queued nothing leaves no state directory behind, and so no history. */
export function addToHistory(dir: Directory, text: string): void {
  if (text.length > MAX_ENTRY || !dir.exists()) return;
  dir.create();
  writeAtomic(fileOf(dir), JSON.stringify([...new Set([text, ...readHistory(dir)])].slice(0, KEPT)));
}
