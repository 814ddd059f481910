// A repository with a small suite in shell, and tasks that write files to it.
import fs from 'node:fs';
import { which } from '../../src/process/which.ts';
import { createRepository, WORKER } from './branches.ts';

export const ADD = 'add() { echo $(($1 + $2)); }\n';
export const BROKEN = 'add() { echo $(($1 + $2 + 1)); }\n';
export const DOUBLE = 'double() { echo $((2 * $1)); }\n';
export const RUNNER = 'for each in test/*.sh; do sh "$each" || exit 1; done\n';

export const expects = (call, value) =>
  `. ./src/calc.sh\n[ "$(${call})" = ${value} ] || { echo "not ok 1 - ${call} is ${value}"; exit 1; }\n`;

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Shell that writes these files, and deletes those that are null. */
export const writes = (files) =>
  Object.entries(files)
    .map(([name, text]) =>
      text === null
        ? `rm ${quoted(name)}`
        : `mkdir -p "$(dirname ${quoted(name)})"; printf %s ${quoted(text)} > ${quoted(name)}`,
    )
    .join('\n');

/** Shell that gives this answer, in place of the usual one. */
export const says = (answer) => `\nprintf '%s\\n' ${quoted(answer)}; exit`;

/** Reviews are by `b`, which runs the script named `reviewer`. */
export function createSuite({ settings = {}, files = {}, tools = [] } = {}) {
  const p = createRepository({
    providers: { a: `mark agent; ${WORKER}`, b: '. "$TEST_ROOT/scripts/reviewer"' },
    settings: { verify: 'sh run.sh', chains: { implementation: ['a'] }, ...settings },
  });
  addTools(p, ...tools);
  p.commit({ 'run.sh': RUNNER, 'src/calc.sh': ADD, 'test/add.sh': expects('add 2 2', 4), ...files });
  return p;
}

/** Puts real programs on the test's PATH. */
export function addTools(p, ...tools) {
  for (const tool of tools) {
    const program = which(tool);
    if (!program) throw new Error(`This test needs ${tool} on PATH.`);
    fs.symlinkSync(program, `${p.bin}/${tool}`);
  }
}

export const codes = (row) => row.warnings.map(({ code }) => code);

/** Its trials, as in `['work error', 'base ok']`. */
export const trials = (p, id) =>
  p.task(id).attempts.flatMap(({ trial, outcome }) => (trial ? `${trial.of} ${trial.kept ? 'kept' : outcome}` : []));
