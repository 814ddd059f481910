// Runs gh or glab with nobody there to answer it. docs/code-host-clis.md says what each was seen to do.

import { execFile } from 'node:child_process';
import { GIT_MARKER, PROCESS_TOKEN } from '../process/environment.ts';
import { outsideWindow } from '../process/multiplexer.ts';
import { which } from '../process/which.ts';
import { MB } from '../state/files.ts';
import { HostError } from './forge.ts';

export type Program = 'gh' | 'glab';

export interface Setting {
  cwd: string;
  env: NodeJS.ProcessEnv;
  /** For each call, in milliseconds. */
  timeLimit: number;
}

export interface Output {
  /** The exit status, or why it has none. */
  end: number | 'too slow' | 'too long' | 'broken';
  stdout: string;
  stderr: string;
}

export const INSTALL: Record<Program, string> = {
  gh: "GitHub's CLI, gh, from https://cli.github.com",
  glab: "GitLab's CLI, glab, from https://gitlab.com/gitlab-org/cli",
};

const UNATTENDED = {
  NO_COLOR: '1',
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GLAB_NO_PROMPT: '1',
  GLAB_CHECK_UPDATE: 'false',
  // Each of these changes what is printed, even into a pipe.
  CLICOLOR_FORCE: undefined,
  GH_FORCE_TTY: undefined,
  GH_DEBUG: undefined,
  GLAB_DEBUG: undefined,
  GLAB_DEBUG_HTTP: undefined,
  DEBUG: undefined,
};

export const loginCommand = (program: Program, host: string): string => `\`${program} auth login --hostname ${host}\``;

export const isInstalled = (program: string, { env }: Setting): boolean => which(program, env.PATH ?? '') !== undefined;

export function requireProgram(program: Program, host: string, setting: Setting): void {
  if (isInstalled(program, setting)) return;
  throw new HostError(
    'missing',
    `${program} is not on PATH. Install ${INSTALL[program]}, and run ${loginCommand(program, host)}.`,
  );
}

export function run(program: string, args: readonly string[], setting: Setting, input = ''): Promise<Output> {
  const { cwd, env, timeLimit } = setting;
  return new Promise((resolve) => {
    const child = execFile(
      which(program, env.PATH ?? '') ?? program,
      args,
      {
        cwd,
        env: { ...outsideWindow(env), ...UNATTENDED, [GIT_MARKER]: PROCESS_TOKEN },
        timeout: timeLimit,
        killSignal: 'SIGKILL',
        maxBuffer: 64 * MB,
      },
      (error, stdout, stderr) => {
        if (!error || typeof error.code === 'number') resolve({ end: Number(error?.code ?? 0), stdout, stderr });
        else if (error.code === 'ERR_CHILD_PROCESS_STDIO_MAXBUFFER') resolve({ end: 'too long', stdout: '', stderr });
        else resolve({ end: error.killed ? 'too slow' : 'broken', stdout: '', stderr: error.signal ?? error.message });
      },
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}
