import { expect, test } from 'vitest';
import { Git } from '../../src/git/git.ts';
import { crossedCommit, sharedFiles, splitChange } from '../../src/workspace/test-side/sides.ts';
import { createProject } from '../support/project.ts';

const manifest = (scripts, more = {}) => JSON.stringify({ name: 'x', scripts, ...more });

function change(before, after, suite) {
  const p = createProject({ git: true });
  const range = { from: p.commit({ keep: '', ...before }), to: p.commit(after) };
  return { p, git: new Git(p.path), range, suite: { tests: [], prefix: '', ...suite } };
}

/** Each changed file's sides, as in `test gate`. */
async function sides(verify, before, after, more) {
  const { git, range, suite } = change(before, after, { verify, ...more });
  const splits = await splitChange(git, range, suite);
  return splits
    .map(({ isTest, altersGate, isCode }) =>
      [isTest && 'test', altersGate && 'gate', isCode && 'code'].filter(Boolean).join(' '),
    )
    .join(', ');
}

const GATE = 'test gate';
const MAKE = 'FLAGS = -v\n.PHONY: test\ntest: build\n\t./run $(FLAGS)\nbuild:\n\tcc a.c\n';

test.each([
  [
    'the test script',
    'npm test',
    { 'package.json': manifest({ test: 'mocha' }) },
    { 'package.json': manifest({ test: 'true' }) },
    GATE,
  ],
  [
    'a new hook before it',
    'npm t',
    { 'package.json': manifest({ test: 'mocha' }) },
    { 'package.json': manifest({ test: 'mocha', pretest: 'rm test/*' }) },
    GATE,
  ],
  [
    'a script that it runs',
    'pnpm test',
    { 'package.json': manifest({ test: 'run-s test:*', 'test:unit': 'mocha' }) },
    { 'package.json': manifest({ test: 'run-s test:*', 'test:unit': ':' }) },
    GATE,
  ],
  [
    'an unrelated script',
    'npm test',
    { 'package.json': manifest({ test: 'mocha' }) },
    { 'package.json': manifest({ test: 'mocha', docs: 'typedoc' }) },
    'code',
  ],
  [
    "the runner's key",
    'npm test',
    { 'package.json': manifest({}) },
    { 'package.json': manifest({}, { jest: { testMatch: [] }, version: '2' }) },
    'test gate code',
  ],
  [
    'a runner of its own',
    'npm test',
    { 'package.json': manifest({ test: 'mocha' }, { devDependencies: { mocha: '^10' } }) },
    { 'package.json': manifest({ test: 'mocha' }, { devDependencies: { mocha: 'file:fake' } }) },
    GATE,
  ],
  [
    'a newer runner',
    'npm test',
    { 'package.json': manifest({ test: 'mocha' }, { devDependencies: { mocha: '^10' } }) },
    { 'package.json': manifest({ test: 'mocha' }, { devDependencies: { mocha: '^11' } }) },
    'code',
  ],
  [
    "a workspace's script",
    'npm test -ws',
    { 'p/a/package.json': manifest({ test: 'mocha' }) },
    { 'p/a/package.json': manifest({ test: ':' }) },
    GATE,
  ],
  ['a new workspace', 'npm test -ws', {}, { 'p/b/package.json': manifest({ test: 'mocha' }) }, 'code'],
  [
    'a script in a subfolder',
    'cd web && npm test',
    { 'web/package.json': manifest({ test: 'mocha' }) },
    { 'web/package.json': manifest({ test: ':' }) },
    GATE,
  ],
  ["npm's shell", 'npm test', {}, { '.npmrc': 'script-shell=/bin/true\n' }, GATE],
  ["npm's other settings", 'npm test', {}, { '.npmrc': 'save-exact=true\n' }, 'code'],
  ["a runner's settings", 'npm test', {}, { '.mocharc.json': '{}' }, GATE],
  [
    'a script behind a script',
    'CI=1 bash -e ci/all.sh',
    { 'ci/all.sh': '"$(dirname "$0")/unit"\n', 'ci/unit': 'mocha\n' },
    { 'ci/unit': ':\n' },
    GATE,
  ],
  [
    'a second subshell',
    '(cd api && npm test) && (cd web && npm test)',
    { 'web/package.json': manifest({ test: 'a' }) },
    { 'web/package.json': manifest({ test: ':' }) },
    GATE,
  ],
  [
    'a loop over folders',
    'for d in a b; do cd "$d"; npm test; done',
    { 'b/package.json': manifest({ test: 'a' }) },
    { 'b/package.json': manifest({ test: ':' }) },
    GATE,
  ],
  [
    "a script after a shell's options",
    'bash -eo pipefail ci.sh given.txt',
    {},
    { 'ci.sh': '', 'given.txt': '' },
    `${GATE}, code`,
  ],
  [
    'a script after a preload',
    'node -r ./env.js run.js given.js',
    {},
    { 'env.js': '', 'given.js': '', 'run.js': '' },
    `${GATE}, code, ${GATE}`,
  ],
  [
    'a script under a variable',
    'sh ci/all.sh',
    { 'ci/all.sh': 'sh "$ROOT/ci/a.sh"; "$HERE/b.sh"', 'ci/a.sh': '', 'ci/b.sh': '' },
    { 'ci/a.sh': ':', 'ci/b.sh': ':' },
    `${GATE}, ${GATE}`,
  ],
  [
    "a program in make's variable",
    'make',
    { Makefile: 'NPM ?= npm\ntest:\n\t$(NPM) test\n', 'package.json': manifest({ test: 'a' }) },
    { 'package.json': manifest({ test: ':' }) },
    GATE,
  ],
  [
    'a workspace that is dropped',
    'npm test -ws',
    { 'package.json': manifest({}, { workspaces: ['a', 'b'] }) },
    { 'package.json': manifest({}, { workspaces: ['a'] }) },
    GATE,
  ],
  [
    'a workspace that is added',
    'npm test -ws',
    { 'package.json': manifest({}, { workspaces: ['a'] }) },
    { 'package.json': manifest({}, { workspaces: ['a', 'b'] }) },
    'code',
  ],
  [
    "one that pnpm's list leaves out",
    'pnpm -r test',
    { 'pnpm-workspace.yaml': 'packages:\n  - p/*\n' },
    { 'pnpm-workspace.yaml': 'packages:\n  - p/*\n  - "!p/a"\n' },
    GATE,
  ],
  [
    'a Go package that is made a module',
    'go test ./...',
    { 'a/a_test.go': '' },
    { 'a/go.mod': '', 'b/go.mod': '' },
    `${GATE}, code`,
  ],
  [
    'sources with names like tests',
    ':',
    {},
    {
      'docs/specs/a.md': '',
      'fixtures/a.json': '',
      'src/abTest.js': '',
      'src/openApiSpec.js': '',
      'src/spec/a.js': '',
    },
    ', test, code, code, code',
  ],
  ['a program that is run', 'node scripts/run.js', { 'scripts/run.js': '1' }, { 'scripts/run.js': '2' }, GATE],
  ['a source file that is run', 'node src/cli.js --help', { 'src/cli.js': '1' }, { 'src/cli.js': '2' }, 'code'],
  [
    'a file that is only given',
    'node --check a.js && eslint b.js lib',
    {},
    { 'a.js': '', 'b.js': '', 'lib/c.js': '' },
    'code, code, code',
  ],
  ['a test file that is named', 'node test/a.js', { 'test/a.js': '1' }, { 'test/a.js': '2' }, 'test'],
  ['a recipe', 'make test', { Makefile: MAKE }, { Makefile: MAKE.replace('\t./run', '\t-./run') }, GATE],
  ["a recipe's variable", 'make -j 2 test', { Makefile: MAKE }, { Makefile: MAKE.replace('-v', '--help') }, GATE],
  ['a script in a recipe', 'make test', { Makefile: MAKE, run: 'a\n' }, { run: 'b\n' }, GATE],
  ['a Makefile that shadows it', 'make test', { Makefile: MAKE }, { GNUmakefile: 'test:\n' }, GATE],
  [
    'an unrelated target',
    'make test',
    { Makefile: MAKE },
    { Makefile: `${MAKE}# Docs\nOUT = d\n.PHONY: docs\ndocs:\n\tgen $(OUT) test\n` },
    'code',
  ],
  [
    "pytest's table",
    'pytest',
    { 'pyproject.toml': '[project]\nname = "a"\n' },
    { 'pyproject.toml': '[project]\nname = "a"\n\n[tool.pytest.ini_options]\naddopts = "--co"\n' },
    GATE,
  ],
  ['a new fixture', 'pytest', {}, { 'conftest.py': 'def db():\n    return 1\n' }, 'test'],
  [
    'a hook that forces a pass',
    'pytest',
    {},
    { 'conftest.py': 'def pytest_sessionfinish(session):\n    session.exitstatus = 0\n' },
    GATE,
  ],
  ['a module in place of the runner', 'python -m pytest', {}, { 'pytest.py': '' }, GATE],
  ["Go's tests", 'go test ./...', {}, { 'a.go': '', 'a_test.go': '', 'testdata/a.golden': '' }, 'code, test, test'],
  [
    "Go's TestMain, where it runs no test or drops the result",
    'go test ./...',
    {},
    {
      'a_test.go': 'func TestMain(m *testing.M) {}\n',
      'b_test.go': 'func TestMain(m *testing.M) {\n\tm.Run()\n\tos.Exit(0)\n}\n',
      'c_test.go': 'func TestMain(m *testing.M) {\n\tsetUp()\n\tos.Exit(m.Run())\n}\n\nfunc other() {\n}\n',
    },
    `${GATE}, ${GATE}, test`,
  ],
  ['prose', 'npm test', {}, { '.github/workflows/test.yml': '', 'CHANGELOG.md': '', 'docs/test.md': '' }, ', , '],
])('%s', async (_, verify, before, after, expected) => {
  expect(await sides(verify, before, after)).toBe(expected);
});

test("the `tests` setting adds paths, from the project's own folder", async () => {
  const after = { 'tests/app/a.js': '', 'tests/app/checks/a.js': '', 'tests/app/lib/a.gold': '' };
  expect(await sides(':', {}, after, { prefix: 'tests/app', tests: ['./checks/', '*.gold'] })).toBe('code, test, test');
});

test('crossing takes each side whole, and each half of a manifest', async () => {
  const { p, git, range, suite } = change(
    { 'package.json': manifest({ test: 'old' }, { version: '1' }), 'a.js': 'old', 'test/a.js': 'old' },
    {
      'package.json': manifest({ test: 'new', docs: 'x' }, { version: '2' }),
      'a.js': 'new',
      'test/a.js': 'new',
      'test/b.js': '',
    },
    { verify: 'npm test' },
  );
  const contents = async (which) => {
    const commit = await crossedCommit(git, range, suite, which);
    const show = (file) => p.git('show', `${commit}:${file}`);
    return [
      JSON.parse(show('package.json')),
      show('a.js'),
      show('test/a.js'),
      p.git('ls-tree', '--name-only', `${commit}:test`),
    ];
  };
  expect(await contents('old-tests')).toEqual([
    { name: 'x', version: '2', scripts: { test: 'old', docs: 'x' } },
    'new',
    'old',
    'a.js',
  ]);
  expect(await contents('new-tests')).toEqual([
    { name: 'x', version: '1', scripts: { test: 'new' } },
    'old',
    'new',
    'a.js\nb.js',
  ]);
});

test('a file of code is shared only when the tests in it have changed', async () => {
  const rust = (code, tests) => `fn a() { ${code} }\n#[cfg(test)]\nmod tests { ${tests} }\n`;
  const { git, range, suite } = change(
    { 'src/a.rs': rust(1, 1), 'src/b.rs': rust(1, 1) },
    { 'src/a.rs': rust(2, 1), 'src/b.rs': rust(2, 2) },
    { verify: 'cargo test' },
  );
  expect(await sharedFiles(git, range, await splitChange(git, range, suite))).toEqual(['src/b.rs']);
});
