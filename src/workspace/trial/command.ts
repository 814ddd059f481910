// Runs one command of a job, and ends whatever it leaves running.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Duplex } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { MARKER } from '../../process/environment.ts';
import { identify } from '../../process/identity.ts';
import type { ProcessTable } from '../../process/table.ts';
import { processes } from '../../process/table.ts';
import type { Tree } from '../../process/tree.ts';
import { members, stopTree } from '../../process/tree.ts';
import { MB } from '../../state/files.ts';
import { OWN_LINE, sizesOf, whyFailed } from '../../state/gate-output.ts';
import { someOf } from '../../text/plain.ts';
import { SECOND } from '../../text/time.ts';
import type { Command, Place } from './confinement.ts';
import { confinement } from './confinement.ts';

/** It pauses before and after the command. A sandbox's processes end with it, so only then can its leftovers be seen. */
const WRAPPER = 'echo >&3; read -r _ <&3; /bin/sh -c "$1" 3>&-; set -- "$?"; echo >&3; read -r _ <&3; exit "$1"';

/** A compiler's helper, say, ends by itself a moment after its parent. */
const LINGER = 300;

export interface Ran {
  exitCode: number;
  reason?: string;
  /** The names of the programs that it left running. */
  stopped: string[];
  filledDisk: boolean;
}

/** For the log. On a full disk it is dropped. */
export const say = (message: string): void => fs.write(2, `${OWN_LINE}${message}\n`, () => {});

export async function runCommand(place: Place, command: Command): Promise<Ran> {
  const { prefix, env } = confinement(place, command);
  const before = sizesOf(place.job.files);
  const [program = '', ...args] = [...prefix, '/bin/sh', '-c', WRAPPER, 'nightq-gate', command.text];
  const child = spawn(program, args, { cwd: place.cwd, env, stdio: ['ignore', 'inherit', 'inherit', 'pipe'] });
  const line = child.stdio[3];
  if (!(line instanceof Duplex) || child.pid === undefined) throw (await once(child, 'error'))[0];
  line.on('error', () => {});
  const exit = new Promise<number>((resolve) => child.on('exit', (code) => resolve(code ?? 128)));
  const paused = (): Promise<unknown> => Promise.race([exit, new Promise((resolve) => line.once('data', resolve))]);

  // This says nothing of the project, so it must not count as a base that fails in the sandbox.
  if (typeof (await paused()) === 'number')
    throw new Error(
      `the sandbox would not start (${whyFailed(await exit, place.job.files, before)}). To do without it, set gate_sandbox = "off" in your own settings`,
    );
  const tree = { supervisor: identify(process.ppid), marker: `${MARKER}=${process.env[MARKER]}`, justSeen: true };
  const ours = new Set(members(tree).map(({ pid }) => pid));
  const disk = watchDisk(place.top);
  line.write('\n');
  await Promise.race([paused(), disk.filled]);
  const filledDisk = disk.stop();
  const stopped = await stopLeftovers(tree, ours, filledDisk ? 0 : LINGER);
  line.end('\n');
  const exitCode = await exit;

  if (filledDisk)
    return { exitCode: exitCode || 1, reason: 'it filled the disk, and was stopped', stopped: [], filledDisk };
  const reason = exitCode === 0 ? undefined : whyFailed(exitCode, place.job.files, before);
  if (stopped.length > 0) say(`stopped what the command left running: ${someOf(stopped)}`);
  return { exitCode, reason, stopped, filledDisk };
}

async function stopLeftovers(tree: Tree, ours: ReadonlySet<number>, patience: number): Promise<string[]> {
  const left = () => members(tree).filter(({ pid }) => !ours.has(pid));
  const deadline = performance.now() + patience;
  let found = left();
  for (; found.length > 0 && performance.now() < deadline; found = left()) await sleep(20);
  if (found.length === 0) return [];
  const names = found.map(({ pid }) => processes.details(pid).name).filter(Boolean);
  const others: ProcessTable = {
    ...processes,
    list: (since) => processes.list(since).filter(({ pid }) => !ours.has(pid)),
  };
  await stopTree(tree, { ask: 'everyone', grace: SECOND }, others);
  return [...new Set(names)].slice(0, 10);
}

/** The rest of the night needs room too, so a command is stopped before it has taken the last of it. */
function watchDisk(folder: string): { filled: Promise<void>; stop(): boolean } {
  const free = (): number => {
    const { bavail, bsize } = fs.statfsSync(folder);
    return bavail * bsize;
  };
  const least = Math.min(512 * MB, free() / 4);
  let timer: NodeJS.Timeout | undefined;
  let isFull = false;
  const look = (): boolean => (isFull ||= fs.existsSync(folder) && free() < least);
  const filled = new Promise<void>((resolve) => {
    timer = setInterval(() => look() && resolve(), 100);
  });
  return {
    filled,
    stop() {
      clearInterval(timer);
      return look();
    },
  };
}
