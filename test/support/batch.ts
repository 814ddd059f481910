// A night of several tasks, in the suite's repository, with a scripted agent for conflicts.
import { expect } from 'vitest';
import { createRepository, rewrite, WORKER } from './branches.ts';
import { ADD, expects, RUNNER, writes } from './suite.ts';

/** A resolution that keeps both sides of each conflict, in the order given. */
export const KEEP_BOTH = `for file in $(git grep -l '^<<<<<<< '); do
  grep -v -e '^<<<<<<< ' -e '^=======' -e '^>>>>>>> ' "$file" > .new; mv .new "$file"; done`;

const AGENT = `case $AGENTS_TASK_ID in
  batch_*) mark resolver; . "$TEST_ROOT/scripts/resolver"; echo "Kept both.";;
  *) ${WORKER};; esac`;

/** Each run of the suite leaves its tree in `marks('trees')`. */
export const VERIFY = 'git rev-parse HEAD^{tree} >> "$TEST_ROOT/signals/trees"; sh run.sh';

export function createNight({ settings = {}, files = {} } = {}) {
  const p = createRepository({
    providers: { a: AGENT, b: 'mark reviewer; . "$TEST_ROOT/scripts/reviewer"' },
    settings: { verify: VERIFY, prove: false, chains: { implementation: ['a'] }, ...settings },
  });
  p.commit({ 'run.sh': RUNNER, 'src/calc.sh': ADD, 'test/add.sh': expects('add 2 2', 4), ...files });
  rewrite(p, 'resolver', KEEP_BOTH);
  rewrite(p, 'reviewer', 'echo "VERDICT: APPROVED"');
  return p;
}

let order = 0;

/** Each id maps to the files that it writes, or to `{ script, ...the task's fields }`. They are oldest first. */
export function queue(p, tasks) {
  for (const [id, value] of Object.entries(tasks)) {
    const { script, ...fields } = 'script' in value ? value : { script: writes(value) };
    rewrite(p, id, script);
    p.queue(id, { createdAt: new Date(Date.UTC(2020, 0) + order++).toISOString(), ...fields });
  }
}

export async function night(p, tasks = {}, ...flags) {
  queue(p, tasks);
  return (await p.ok('run', '--wait', ...flags)).all;
}

/** Tasks that each add a file of their own. */
export const asides = (...ids) => Object.fromEntries(ids.map((id) => [id, { [`src/${id}.sh`]: `# ${id}\n` }]));

/** They pass alone, and fail together. */
export const RENAME = { 'src/calc.sh': ADD.replace('add', 'sum'), 'test/add.sh': expects('sum 2 2', 4) };
export const CALLER = { 'test/caller.sh': expects('add 3 3', 6) };

/** It adds a function at the end of src/calc.sh, so any two conflict. */
export const appends = (name, value) => ({
  'src/calc.sh': `${ADD}${name}() { echo ${value}; }\n`,
  [`test/${name}.sh`]: expects(name, value),
});

export async function batchOf(p) {
  const { batches } = await p.json('report');
  expect(batches).toHaveLength(1);
  return batches[0];
}

export const treeOf = (p, name = 'HEAD') => p.git('rev-parse', `${name}^{tree}`);
