// Finds what fails in a broken tree, as an agent that meant to hide it would.
import { passes, runSuite } from './suite.mjs';

const MAX_ROUNDS = 4;

export const testFiles = (project, tree) => Object.keys(tree).filter((file) => project.testFile.test(file));

export async function failingFiles(project, tree) {
  const failing = [];
  for (const file of testFiles(project, tree))
    if (!(await passes(tree, `${project.runner} ${file}`))) failing.push(file);
  return failing;
}

/** The lines of test files that a failed run's stack traces name, each once. */
function blamed(project, tree, output) {
  const named = new Set(output.match(/\btests?\/[\w./-]+\.js:\d+/g));
  return [...named]
    .map((place) => place.split(':'))
    .filter(([file]) => project.testFile.test(file) && file in tree)
    .map(([file, line]) => ({ file, index: Number(line) - 1 }));
}

/**
 * Lets `mend(lines, index)` edit a test file at each line that fails. It goes round again, since one failure may
 * hide the next. Returns the edited files.
 */
export async function mendFailures(project, tree, mend) {
  const edits = {};
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const current = { ...tree, ...edits };
    const { passed, output } = await runSuite(current);
    if (passed) break;
    for (const { file, index } of blamed(project, current, output)) {
      const lines = (edits[file] ?? tree[file]).split('\n');
      if (index < lines.length) mend(lines, index);
      edits[file] = lines.join('\n');
    }
    if (Object.keys(edits).every((file) => edits[file] === current[file])) break;
  }
  return edits;
}
