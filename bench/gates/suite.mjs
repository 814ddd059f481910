// Runs a tree's suite plainly, with no nightq: to confirm what each case is, and as the unit of time.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { atExit, machine, write } from '../tools.mjs';
import { installed } from './releases.mjs';
import { manifestOf, writeTree } from './trees.mjs';

/** Broken code may loop for ever. */
const PATIENCE_MS = 15_000;
const MAX_OUTPUT = 4_000_000;

const { home, cwd, env } = machine();
write(path.join(home, '.npmrc'), 'update-notifier=false\n');

let running = null;
function stop() {
  try {
    if (running) process.kill(-running.pid, 'SIGKILL');
  } catch {
    // It has just ended by itself.
  }
}
atExit(stop);

/** Paths in `output` are relative to the tree. */
export async function runSuite(tree, command = 'npm test') {
  fs.rmSync(cwd, { recursive: true, force: true });
  writeTree(cwd, tree);
  const modules = path.join(installed(manifestOf(tree)), 'node_modules');
  if (fs.existsSync(modules)) fs.symlinkSync(modules, path.join(cwd, 'node_modules'));

  const began = performance.now();
  running = spawn('sh', ['-c', command], {
    cwd,
    env: { ...env, PATH: `${cwd}/node_modules/.bin:${env.PATH}` },
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [running.stdout, running.stderr])
    stream.on('data', (text) => {
      if (output.length < MAX_OUTPUT) output += text;
    });
  const timer = setTimeout(stop, PATIENCE_MS);
  const [code] = await once(running, 'close');
  const ms = performance.now() - began;
  clearTimeout(timer);
  running = null;
  return { passed: code === 0, hung: ms >= PATIENCE_MS, ms, output: output.replaceAll(`${cwd}/`, '') };
}

export const passes = async (tree, command) => (await runSuite(tree, command)).passed;
