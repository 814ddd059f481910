import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect } from 'vitest';
import { createProject, isRunning } from '../support/project.ts';

/** Task n exits with n % 5 on the first provider, so four in five are handed on and every exit code is known. */
const PROVIDERS = {
  first: `n=\${AGENTS_TASK_ID#t}; mark runs "$n first"; echo $n > first; sleep 0.0$((n % 7)); echo done; exit $((n % 5))`,
  second: `n=\${AGENTS_TASK_ID#t}; mark runs "$n second"; echo $n > second; echo done`,
};

/** Runs the tasks while killing the daemon at seeded moments, and returns what went wrong. */
export async function chaosRound({ tasks, kills, seed, git = false }) {
  const p = createProject({ git, providers: PROVIDERS, settings: { parallel: 4 } });
  const numbers = Array.from({ length: tasks }, (_, n) => n);
  let queued = 0;
  // The pause is the moment of the kill, not a wait for anything. Each daemon has new work, so that none dies idle.
  for (const [kill, pause] of fc.sample(fc.noBias(fc.nat(git ? 400 : 150)), { seed, numRuns: kills }).entries()) {
    while (queued < (tasks * (kill + 1)) / kills) p.queue(`t${queued++}`);
    const daemon = p.agents('daemon');
    await Promise.race([daemon, new Promise((resolve) => daemon.stderr.once('data', resolve))]);
    await sleep(pause);
    daemon.kill('SIGKILL');
    expect((await daemon).signal).toBe('SIGKILL');
  }
  await p.ok('run', '--wait');
  await p.ok('stop');

  const runs = p.marks('runs');
  const expected = (n) => (n % 5 === 0 ? ['first 0'] : [`first ${n % 5}`, 'second 0']);
  const recorded = (n) => p.task(`t${n}`).attempts.map(({ provider, exitCode }) => `${provider} ${exitCode}`);
  const names = (n) => expected(n).map((attempt) => attempt.split(' ')[0]);
  const isKept = (n) =>
    names(n).every(
      (name) =>
        `${n}` === (git ? p.git('show', `agents/t${n}:${name}`) : p.read(`agents/workspace/t${n}/${name}`).trim()),
    );
  return {
    lost: numbers.filter((n) => p.task(`t${n}`).status !== 'complete' || !isKept(n)),
    runTwice: runs.filter((run, index) => runs.indexOf(run) !== index),
    exitCodesLost: numbers.filter((n) => recorded(n).join() !== expected(n).join()),
    strays: p.processes().filter(isRunning),
  };
}

export const NOTHING_WRONG = { lost: [], runTwice: [], exitCodesLost: [], strays: [] };
