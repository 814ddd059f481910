// The usual names of tests and of test runners' settings, in each language.

const TEST_FOLDER =
  /(?:^|\/)(?:[Tt]ests?|specs?|e2e|cypress|testdata|test[_-]\w+|\w+[_-]tests?|[\w.]+\.Tests?|__(?:tests?|snapshots|mocks|fixtures)__)\//;
const TEST_NAME =
  /(?:^|\/)(?:[Tt]ests?\.\w+|spec\.\w+|test[_-][^/]*|conftest\.py|setupTests\.\w+|(?:jest|vitest)[.-]setup\.\w+)$|[._-](?:test|spec|cy)s?(?:-d)?\.\w+$|[a-z](?:Tests?|Spec)\.\w+$|\.(?:snap|t|bats|feature)$/;

/** Prose, and a code host's own files. */
export const isProse = (file: string): boolean =>
  /\.(?:md|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|CHANGE(?:LOG|S)|AUTHORS)(?:\.txt)?$|^\.github\//.test(file);

export const isTestFile = (file: string): boolean => TEST_FOLDER.test(file) || (TEST_NAME.test(file) && !isProse(file));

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
