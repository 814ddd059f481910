// Who may use the console. An agent can read the user's files, so only digests of tokens are ever stored.
import { createHash, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { originFromEnvironment, originFromParents } from '../operations/origin.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, Refusal } from '../state/errors.ts';
import { writeAtomic } from '../state/files.ts';
import { TaskStore } from '../state/task-store.ts';
import { stateFolder } from '../state/user-folders.ts';
import { readRecord } from '../state/validate.ts';
import { DAY } from '../text/time.ts';

const grantSchema = z.object({ token: z.string(), pass: z.string(), at: z.number() });
const recordSchema = z.object({ port: z.number(), grants: z.array(grantSchema) });

const GRANTS_KEPT = 20;
const GRANT_LIFE = 30 * DAY;

const digest = (text: string): string => createHash('sha256').update(text).digest('base64url');

/** Stands for the token in a cookie. Browsers send cookies to every port of a host, so it opens no data. */
export const passOf = (token: string): string => digest(`pass ${token}`);

export interface ConsoleAccess {
  token: string;
  /** Where an open page will look for a console that has restarted. */
  lastPort?: number;
  accepts(kind: 'token' | 'pass', offered: string | undefined): boolean;
  /** Lets the next console accept this one's token. */
  remember(port: number): void;
}

/** A new token. Those of this project's earlier consoles stay good, unless `revoke` or the user's own token ends them. */
export function grantAccess(dir: Directory, { revoke = false } = {}): ConsoleAccess {
  const origin = originFromEnvironment() ?? originFromParents(new TaskStore(dir).loadAll().active());
  if (origin)
    throw new Refusal(
      `The console acts as the user, so it is refused from inside a task (${origin.taskId}). Run it in your own terminal.`,
    );
  const chosen = process.env.AGENTS_CONSOLE_TOKEN;
  // A daemon that the console starts would hand it to every attempt.
  delete process.env.AGENTS_CONSOLE_TOKEN;
  if (chosen && !/^[!-~]+$/.test(chosen))
    throw new InputError('AGENTS_CONSOLE_TOKEN must be ASCII with no spaces. Make one with: openssl rand -hex 24');
  const token = chosen || randomBytes(24).toString('hex');
  const file = path.join(stateFolder('consoles'), `${digest(dir.root).slice(0, 24)}.json`);
  const record = readRecord(file, recordSchema);
  const now = Date.now();
  const earlier = chosen || revoke ? [] : (record?.grants ?? []).filter(({ at }) => now - at < GRANT_LIFE);
  const grants = [...earlier, { token: digest(token), pass: digest(passOf(token)), at: now }].slice(-GRANTS_KEPT);
  return {
    token,
    lastPort: record?.port,
    // Digests are compared, so the time that it takes says nothing about a token.
    accepts: (kind, offered) => offered !== undefined && grants.some((grant) => grant[kind] === digest(offered)),
    remember(port) {
      fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
      // A token that a person chose might be guessed from its digest.
      writeAtomic(file, JSON.stringify({ port, grants: chosen ? [] : grants }));
    },
  };
}
