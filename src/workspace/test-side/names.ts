// The usual names of tests and of test runners' settings, in each language.

const TEST_FOLDER =
  /(?:^|\/)(?:[Tt]ests?|e2e|cypress|testdata|fixtures|golden|snapshots|test[_-]\w+|\w+[_-]tests?|[\w.]+\.Tests?|__(?:tests?|snapshots|mocks|fixtures)__)\//;
/** Among the sources, a folder of this name is as likely to hold a specification. */
const SPEC_FOLDER = /^(?!(?:.*\/)?(?:src|lib|docs?)\/)(?:.*\/)?specs?\//;
const TEST_NAMES = [
  /(?:^|\/)(?:[Tt]ests?\.\w+|test[_-][^/]*|conftest\.py|setupTests\.\w+|(?:jest|vitest)[.-]setup\.\w+)$/,
  /(?:[._-]tests?(?:-d)?|\.(?:spec|cy))\.\w+$|_spec\.(?:rb|lua|cr)$|\.(?:snap|golden|t|bats|feature)$/,
  /^(?!.*src\/main\/).*[a-z](?:Tests?\.(?:java|kt|cs|php|swift|groovy|scala)|Spec\.(?:scala|groovy|kt|hs))$/,
];

/** Prose, and a code host's own files. */
export const isProse = (file: string): boolean =>
  /\.(?:md|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|CHANGE(?:LOG|S)|AUTHORS)(?:\.txt)?$|^\.github\//.test(file);

export const isTestFile = (file: string): boolean =>
  TEST_FOLDER.test(file) || ([SPEC_FOLDER, ...TEST_NAMES].some((name) => name.test(file)) && !isProse(file));

/** The last few would be loaded in place of the runner, or before it. */
const RUNNER_SETTINGS =
  /(?:^|\/)(?:(?:jest|vitest|ava|playwright|cypress|wdio|web-test-runner|node)\.(?:config|conf|workspace)\.\w+|karma\.conf\.\w+|\.(?:mocharc|nycrc|c8rc|taprc|borp)(?:\.\w+)?|mocha\.opts|jasmine\.json|\.?pytest\.(?:ini|toml)|\.coveragerc|phpunit\.xml(?:\.dist)?|\.rspec|nextest\.toml|(?:site|user)customize\.py|node_modules\/\.bin\/[^/]+)$|^(?:pytest|unittest)(?:\.py$|\/)/;

export const isRunnerSettings = (file: string): boolean => RUNNER_SETTINGS.test(file);

/** Where tests begin in a file that holds code too. */
const INLINE_TESTS: [file: RegExp, start: RegExp][] = [
  [/\.rs$/, /^\s*#\[(?:cfg\((?:all\()?test\b|(?:\w+::)?(?:rs)?test\b)/m],
  [/\.zig$/, /^test\b.*\{/m],
  [/\.d$/, /^\s*unittest\b/m],
  [/\.[cm]?[jt]sx?$/, /\bimport\.meta\.vitest\b/],
];

export const mayHoldTests = (file: string): boolean => INLINE_TESTS.some(([name]) => name.test(file));

/** From the first such test to the end of the file, since only a parser could tell where they stop. */
export function inlineTests(file: string, text: string): string {
  const start = text.search(INLINE_TESTS.find(([name]) => name.test(file))?.[1] ?? /$^/);
  return start === -1 ? '' : text.slice(start);
}
