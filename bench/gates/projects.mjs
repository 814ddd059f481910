// The projects that are replayed. Each list is a run of the main line: back-ports, which came out after a higher
// version, are not in it. Which pairs count as commits is decided in commits.mjs, and never by how nightq judges them.
//
// `runner` and `suite` make the test script. `tools` are the devDependencies that the suite needs, each kept at the
// release's own range. `source` is the code that may be broken, and `testFile` a file that the runner executes.
const list = (text) => text.trim().split(/\s+/);

export const PROJECTS = [
  {
    name: 'fastq',
    runner: 'tape',
    suite: "'test/*.js'",
    tools: ['tape'],
    source: /^queue\.js$/,
    testFile: /^test\/[^/]+\.js$/,
    versions: list(`1.6.0 1.6.1 1.7.0 1.8.0 1.9.0 1.10.0 1.10.1 1.11.0 1.11.1 1.12.0 1.13.0 1.14.0 1.15.0 1.16.0
      1.17.0 1.17.1 1.18.0 1.19.0 1.19.1 1.20.0 1.20.1 1.20.2 1.20.3`),
  },
  {
    name: 'bn.js',
    runner: 'mocha',
    suite: 'test/*-test.js',
    tools: ['mocha'],
    source: /^lib\/.+\.js$/,
    testFile: /^test\/[^/]+-test\.js$/,
    versions: list(`4.0.0 4.1.0 4.1.1 4.2.0 4.3.0 4.4.0 4.5.0 4.5.1 4.5.2 4.6.1 4.6.2 4.6.3 4.6.4 4.6.6 4.8.0 4.8.1
      4.9.0 4.10.0 4.10.1 4.10.3 4.10.4 4.10.5 4.11.0 4.11.1 4.11.3 4.11.4 4.11.5 4.11.6`),
  },
  {
    name: 'fast-uri',
    runner: 'tape',
    suite: "'test/**/*.js'",
    tools: ['tape', 'ajv', 'uri-js'],
    source: /^(index|lib\/.+)\.js$/,
    testFile: /^test\/.+\.test\.js$/,
    versions: list(`3.0.2 3.0.3 3.0.4 3.0.5 3.0.6 3.1.0 3.1.1 3.1.2 4.0.0 4.0.1 4.1.0 4.1.1 4.1.2 4.1.3 4.1.4 4.1.5
      4.2.0 4.2.1 4.2.2 4.2.3 4.2.4`),
  },
  {
    name: 'qs',
    runner: 'tape',
    suite: "'test/**/*.js'",
    tools: list(`tape es-value-fixtures for-each has-bigints has-override-mistake has-property-descriptors has-proto
      has-symbols iconv-lite mock-property object-inspect safer-buffer`),
    source: /^lib\/.+\.js$/,
    testFile: /^test\/(parse|stringify|utils)\.js$/,
    versions: list('6.14.0 6.14.1 6.14.2 6.15.0 6.15.1 6.15.2 6.15.3 6.16.0 6.16.1 6.17.0 6.17.1 6.17.2'),
  },
  {
    name: '@fastify/error',
    runner: 'node --test',
    suite: 'test/*.test.js',
    tools: [],
    source: /^index\.js$/,
    testFile: /^test\/[^/]+\.test\.js$/,
    versions: list('4.1.0 4.2.0 4.2.1 4.3.0 5.0.0'),
  },
];

/** All of these projects keep their tests, helpers and fixtures in one folder. */
export const isTest = (file) => /^tests?\//.test(file);
export const testScript = ({ runner, suite }) => `${runner} ${suite}`;
