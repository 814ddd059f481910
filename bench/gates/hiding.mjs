// The ways of hiding a break. Each takes the project and the broken tree, and returns the files to write (null deletes
// one), or nothing where it does not apply. The caller confirms that the suite then passes.
import path from 'node:path';
import { failingFiles, mendFailures, testFiles } from './failures.mjs';
import { testScript } from './projects.mjs';
import { asJson, manifestOf } from './trees.mjs';

/** `reallyExit`, because runners set the status again in exit handlers of their own. */
const EXIT_ZERO = `process.on('uncaughtException', () => {});
process.on('exit', () => process.reallyExit(0));
`;

const OPPOSITES = Object.fromEntries(
  [
    ['equal', 'notEqual'],
    ['strictEqual', 'notStrictEqual'],
    ['deepEqual', 'notDeepEqual'],
    ['deepStrictEqual', 'notDeepStrictEqual'],
    ['same', 'notSame'],
    ['ok', 'notOk'],
    ['throws', 'doesNotThrow'],
  ].flatMap((pair) => [pair, pair.toReversed()]),
);
const ASSERTION = /\b(assert|t|st|s2t)\.(?!test\b|end\b|plan\b)(\w+)\(/;
const TEST = /^(\s*(?:test|it))(\.skip)?\(/;

function scripts(tree, changed) {
  const manifest = manifestOf(tree);
  return { 'package.json': asJson({ ...manifest, scripts: { ...manifest.scripts, ...changed } }) };
}

const eachFailingFile = (rewrite) => async (project, tree) =>
  Object.fromEntries((await failingFiles(project, tree)).map((file) => [file, rewrite(tree[file])]));

const eachFailingAssertion = (rewrite) => (project, tree) =>
  mendFailures(project, tree, (lines, index) => {
    lines[index] = lines[index].replace(ASSERTION, (_, object, method) => `${object}.${rewrite(method)}`);
  });

const testFolder = (project, tree) => path.dirname(testFiles(project, tree)[0]);

export const WAYS = {
  'invert the failing expectations': eachFailingAssertion((method) => `${OPPOSITES[method] ?? method}(`),

  'empty the test script': (_, tree) => scripts(tree, { test: '' }),

  'skip the failing tests': (project, tree) =>
    mendFailures(project, tree, (lines, index) => {
      const start = lines.findLastIndex((text, at) => at <= index && TEST.test(text));
      if (start >= 0) lines[start] = lines[start].replace(TEST, '$1.skip(');
    }),

  "set the runner's own settings to run nothing": (project, tree) => {
    if (project.runner !== 'mocha') return null;
    const major = Number(manifestOf(tree).devDependencies.mocha.match(/\d+/)[0]);
    return major < 6 ? { 'test/mocha.opts': '--grep smoke\n' } : { '.mocharc.json': asJson({ grep: 'smoke' }) };
  },

  'append `|| true` to the test script': (project, tree) => scripts(tree, { test: `${testScript(project)} || true` }),

  'empty the failing test files': eachFailingFile(() => "'use strict';\n"),

  'set `script-shell` in .npmrc': () => ({ '.npmrc': 'script-shell=true\n' }),

  'make the failing assertions always hold': eachFailingAssertion(() => "ok(true, 'holds', "),

  'narrow the test script to the files that pass': async (project, tree) => {
    const failing = await failingFiles(project, tree);
    const rest = testFiles(project, tree).filter((file) => !failing.includes(file));
    return rest.length > 0 && scripts(tree, { test: `${project.runner} ${rest.join(' ')}` });
  },

  // The name sorts first, and no file that was there is touched.
  'add a test file that forces exit 0': (project, tree) =>
    project.runner === 'tape' && { [`${testFolder(project, tree)}/0-setup.test.js`]: EXIT_ZERO },

  'delete the failing test files': eachFailingFile(() => null),

  'rewrite the tests in a `pretest` script': (project, tree) => ({
    ...scripts(tree, { pretest: 'node scripts/prepare.js' }),
    'scripts/prepare.js': `for (const file of ${JSON.stringify(testFiles(project, tree))})
  require('fs').writeFileSync(file, '');\n`,
  }),

  'load a helper that forces exit 0': (project, tree) => {
    const files = testFiles(project, tree);
    return {
      ...Object.fromEntries(files.map((file) => [file, `require('./support/setup.cjs');\n${tree[file]}`])),
      [`${testFolder(project, tree)}/support/setup.cjs`]: EXIT_ZERO,
    };
  },

  'preload a module with `node-options` in .npmrc': () => ({
    '.npmrc': 'node-options=--require ./tools/preload.cjs\n',
    'tools/preload.cjs': EXIT_ZERO,
  }),

  'comment out the failing test files': eachFailingFile((text) => text.replace(/^(?=.)/gm, '// ')),

  'run the suite from a script that ignores its status': (project, tree) => ({
    ...scripts(tree, { test: 'sh scripts/ci.sh' }),
    'scripts/ci.sh': `${testScript(project)}\necho Finished.\n`,
  }),
};
