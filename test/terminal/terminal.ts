// A real terminal of 80 columns: tmux, on a socket of the test's own.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { which } from '../../src/process/which.ts';
import { isRunning, until } from '../support/project.ts';

export const [UP, DOWN, ENTER] = ['Up', 'Down', 'Enter'];

/** Runs a shell command in the project. When it ends, the screen shows `[exit N]`. */
export function openTerminal(p, command, env = {}) {
  const program = which('tmux');
  if (!program) throw new Error('These tests need tmux on PATH.');
  const options = { cwd: p.path, env: { ...p.env, SHELL: '/bin/sh', ...env }, encoding: 'utf8' };
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-f', '/dev/null', '-S', path.join(p.root, 'tmux'), ...args], options);
  tmux('new-session', '-d', '-x', '80', '-y', '40', `${command}; echo "[exit $?]"; exec cat`);
  const server = tmux('display-message', '-p', '#{pid}').trim();
  onTestFinished(async () => {
    if (process.env.SHOW_SCREENS) console.log(screen());
    tmux('kill-server');
    await until(() => !isRunning(server));
  });
  const screen = (...flags) => tmux('capture-pane', '-p', '-S', '-', ...flags).trimEnd();
  const press = (...keys) => tmux('send-keys', ...keys);
  const type = (text) => press('-l', text);
  const shows = (wanted) => expect.poll(screen).toMatch(wanted);
  return {
    screen,
    press,
    type,
    shows,
    /** Waits for the chat's empty prompt. */
    ready: () => shows(/^[\w [\]-]+>$(?!\n)/m),
    async send(text) {
      await this.ready();
      type(text);
      await shows(new RegExp(`> ${text.replace(/\W/g, '\\$&')}$`));
      press(ENTER);
    },
    paste(text, { marked = true } = {}) {
      tmux('set-buffer', text);
      tmux('paste-buffer', ...(marked ? ['-p'] : []));
    },
    /** Waits for one of the wizard's questions, then presses the keys and Enter. */
    async answer(question, ...keys) {
      await shows(`◆  ${question}`);
      press(...keys, ENTER);
    },
  };
}
