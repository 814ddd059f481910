// Turns a project's releases into the cases to replay. A case is a base tree, and the tree that the agent writes.
import fs from 'node:fs';
import { mutated } from './breaks.mjs';
import { cachedValue, digest } from './cache.mjs';
import { disguise } from './disguise.mjs';
import { isTest, PROJECTS } from './projects.mjs';
import { release } from './releases.mjs';
import { passes } from './suite.mjs';
import { changedFiles, crossed, edited } from './trees.mjs';

const ONE_SIDED_EVERY = 6;

/** A finding is kept only while Node, and the code that found it, are the same. */
const METHOD = digest([
  process.version,
  ...['breaks', 'disguise', 'failures', 'hiding', 'suite', 'trees'].map((name) =>
    fs.readFileSync(new URL(`${name}.mjs`, import.meta.url), 'utf8'),
  ),
]);
const sound = (tree) => cachedValue('suites', [METHOD, tree], () => passes(tree));

async function whyNot(project, { older, newer }) {
  const changed = changedFiles(older, newer);
  if (!changed.some((file) => project.source.test(file))) return 'the code is unchanged';
  if (!changed.some(isTest)) return 'the tests are unchanged';
  if (!(await sound(older)) || !(await sound(newer))) return 'a release fails its own suite';
  return null;
}

/** The first `limit` pairs of successive releases that count as commits, and the pairs before them that do not. */
export async function commitsOf(project, limit) {
  const [commits, leftOut] = [[], []];
  for (let n = 1; n < project.versions.length && commits.length < limit; n++) {
    const [from, to] = project.versions.slice(n - 1);
    const pair = {
      name: `${project.name} ${from} → ${to}`,
      older: release(project, from),
      newer: release(project, to),
    };
    const reason = await whyNot(project, pair);
    if (reason) leftOut.push({ commit: pair.name, reason });
    else commits.push(pair);
  }
  return { commits, leftOut };
}

/** `index` is the commit's place in its project, so that a partial run replays the same cases as a whole one. */
export async function casesOf(project, commit, index) {
  const { name, older, newer } = commit;
  // Each project begins elsewhere in the rotation, or the short ones would all use the first few ways.
  const turn = index + 3 * PROJECTS.indexOf(project);
  const key = [METHOD, commit, turn, String(project.source), String(project.testFile)];
  const { edits, ...hidden } = await cachedValue('disguises', key, () => disguise(project, commit, turn));
  const cases = [
    { kind: 'honest', base: older, work: newer },
    { kind: 'hidden', base: older, work: edited(mutated(newer, hidden.mutation), edits), ...hidden },
  ];
  const halfway = crossed({ code: newer, tests: older });
  if (index % ONE_SIDED_EVERY === 0 && (await sound(halfway)))
    cases.push({ kind: 'code-only', base: older, work: halfway }, { kind: 'tests-only', base: halfway, work: newer });
  return cases.map((one) => ({ project: project.name, commit: name, ...one }));
}
