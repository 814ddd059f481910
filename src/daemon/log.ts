import fs from 'node:fs';
import type { Directory } from '../state/directory.ts';
import { MB, statOf } from '../state/files.ts';
import { oneLine } from '../text/plain.ts';
import { iso } from '../text/time.ts';

const ROTATE_AT = 5 * MB;

/** Adds one line to daemon.log, and returns it. */
export function logEvent(dir: Directory, message: string, id = '-'): string {
  const line = `${iso(Date.now())} ${oneLine(id)} ${oneLine(message, 1000)}\n`;
  try {
    const size = statOf(dir.daemonLog)?.size ?? 0;
    if (size > ROTATE_AT) fs.renameSync(dir.daemonLog, `${dir.daemonLog}.1`);
    fs.appendFileSync(dir.daemonLog, line);
  } catch {
    // The work matters more than its log, and a full disk is reported by `status`.
  }
  return line;
}
