// `npm run bench:gates`: replays real releases as tasks, honestly and with a hidden break, and says what the gates
// made of them. Results go to stdout, and progress to stderr.
import { parseArgs } from 'node:util';
import { casesOf, commitsOf } from './gates/commits.mjs';
import { PROJECTS } from './gates/projects.mjs';
import { replayer } from './gates/replay.mjs';
import { runSuite } from './gates/suite.mjs';
import { summary } from './gates/summary.mjs';
import { describeMachine } from './tools.mjs';

const USAGE = `Usage: npm run bench:gates -- [options]
  --only <project>  ${PROJECTS.map(({ name }) => name).join(', ')} (repeatable)
  --limit <n>       the first n commits of each project
  --prepare         fetch the releases and find the breaks, but replay nothing
  --json            print every result as JSON, and the tables on stderr`;

function options() {
  try {
    const flag = { type: 'boolean' };
    const { values } = parseArgs({
      options: { only: { type: 'string', multiple: true }, limit: { type: 'string' }, prepare: flag, json: flag },
    });
    const unknown = values.only?.find((name) => !PROJECTS.some((project) => project.name === name));
    if (unknown !== undefined) throw new Error(`There is no project "${unknown}".`);
    if (!/^[1-9]\d*$/.test(values.limit ?? '1')) throw new Error('--limit takes a whole number above 0.');
    return { ...values, limit: Number(values.limit ?? Infinity) };
  } catch (error) {
    console.error(`${error.message}\n\n${USAGE}`);
    process.exit(2);
  }
}

/** Just before the replay, so that a busy moment falls on both alike. */
async function plainRun({ commit, work }) {
  const { passed, ms, output } = await runSuite(work);
  if (!passed) throw new Error(`The suite of ${commit} no longer passes:\n${output.slice(-2000)}`);
  return ms;
}

const { only, limit, prepare, json } = options();
const [cases, leftOut, results] = [[], [], []];

for (const project of PROJECTS.filter(({ name }) => only?.includes(name) ?? true)) {
  console.error(`Preparing ${project.name}`);
  const found = await commitsOf(project, limit);
  leftOut.push(...found.leftOut);
  for (const [index, commit] of found.commits.entries()) cases.push(...(await casesOf(project, commit, index)));
}

if (prepare) {
  for (const { commit, kind, way, oldTests } of cases)
    console.log([commit, kind, way, oldTests].filter(Boolean).join('\t'));
  for (const { commit, reason } of leftOut) console.log(`${commit}\tleft out\t${reason}`);
} else {
  // A one-sided case is a tree that its commit's proof has tried. In the same repository that pass would be reused.
  const [bothSides, oneSide] = [replayer(), replayer()];
  for (const [index, one] of cases.entries()) {
    const { base, work, ...about } = one;
    const plainMs = one.kind === 'hidden' ? null : await plainRun(one);
    const result = (one.kind.endsWith('-only') ? oneSide : bothSides)({ base, work });
    results.push({ ...about, plainMs, ...result });
    const said = [result.group, ...result.warnings.map(({ code }) => code)].join(', ');
    console.error(`${index + 1}/${cases.length} ${one.commit}, ${one.way ?? one.kind}: ${said}`);
  }
  const run = { machine: describeMachine(), minutes: process.uptime() / 60, leftOut, results };
  (json ? console.error : console.log)(summary(run));
  if (json) console.log(JSON.stringify(run, null, 2));
}
