// An attempt runs under this script, in a session of its own, so that it outlives the daemon.
// - It does nothing until it reads a go-ahead, which the daemon sends once the PID is on disk. If the daemon dies
//   first, the pipe closes and it exits. So no attempt runs unrecorded, and one without a log never began.
// - It survives a signal to its group, so that it can still write the sentinel. So does its `mv`, which the daemon
//   would otherwise end as a leftover the moment that the sentinel appears.
// - On a full disk it keeps the exit code until there is room for it.
// - The command and the file names arrive as arguments, and are never read as shell text.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type Identity, identify } from './identity.ts';

const SCRIPT = `
read -r _ || exit 0
trap : TERM INT HUP
(exec <"$3" >"$4" 2>"$5"; shift 5; exec "$@")
set -- "$1" "$2" "$?" "\${1%/*}/.$$-done.tmp"
trap '' TERM INT HUP
until printf '{"attempt":%s,"exitCode":%s}\\n' "$2" "$3" >"$4" && command -p mv -f "$4" "$1"; do
  [ -d "\${1%/*}" ] || exit 1
  command -p sleep 1
done`;

export interface Supervised {
  argv: readonly string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
  attempt: number;
  files: { done: string; stdin: string; stdout: string; stderr: string };
}

export interface Supervisor {
  identity: Identity;
  go(): void;
  abandon(): void;
}

export async function supervise(
  { argv, cwd, env, attempt, files }: Supervised,
  onExit: () => void,
): Promise<Supervisor> {
  const args = [
    '-c',
    SCRIPT,
    'nightq-supervisor',
    files.done,
    String(attempt),
    files.stdin,
    files.stdout,
    files.stderr,
  ];
  // Not execa: none of its help is wanted here, and it costs a millisecond for each attempt.
  const child = spawn('/bin/sh', [...args, ...argv], { cwd, env, detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  if (child.pid === undefined) throw (await once(child, 'error'))[0];
  child.unref();
  child.on('exit', onExit);
  // If it has been killed, its exit tells of that.
  child.stdin.on('error', () => {});
  try {
    return { identity: identify(child.pid), go: () => child.stdin.end('go\n'), abandon: () => child.stdin.end() };
  } catch (error) {
    child.stdin.end();
    throw error;
  }
}
