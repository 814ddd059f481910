import { expect, test } from 'vitest';
import { summarizeFailure } from '../../src/text/failure.ts';

test.each([
  ['ok 1 - a\nnot ok 2 - adds\nnot ok 3 - later # TODO\n# fail 1\n', 'failing: adds'],
  ['✖ adds (1.2ms)\nℹ fail 1\n✖ failing tests:\n\n✖ adds (1.2ms)\n', 'failing: adds'],
  ['--- FAIL: TestAdd (0.00s)\n    a_test.go:7: got 5\nFAIL\nFAIL\tcalc\t0.002s\n', 'failing: TestAdd'],
  [
    'E   assert 5 == 4\nFAILED tests/test_a.py::test_add - assert 5 == 4\n1 failed in 0.01s\n',
    'failing: tests/test_a.py::test_add',
  ],
  ['FAIL: test_add (test_a.A.test_add)\n\nFAILED (failures=1)\n', 'failing: test_add (test_a.A.test_add)'],
  ['test tests::adds ... FAILED\nerror: test failed, to rerun pass `--lib`\n', 'failing: tests::adds'],
  ['\x1b[31m  ● calc › adds\x1b[0m\n  ● Console\nTests: 1 failed\n', 'failing: calc › adds'],
  ['  calc\n    1) adds\n\n  1 failing\n\n  1) calc\n       adds:\n', 'failing: adds, calc'],
  [[1, 2, 3, 4, 5].map((n) => `not ok ${n} t${n}`).join('\n'), 'failing: t1, t2, t3 and 2 more'],
  [
    "# Error: Cannot find module 'ten'\n# Node.js v20.20.2\nnot ok 1 - /far/away/test/a.test.js\n",
    "failing: test/a.test.js (Error: Cannot find module 'ten')",
  ],
  [
    "a.js:1\n  throw new Error('x');\n\nSyntaxError: Unexpected token\n    at a\n\nNode.js v20.20.2\n",
    'SyntaxError: Unexpected token',
  ],
  [
    'npm error Missing script: "tset"\nnpm error\nnpm error A complete log of this run is in: x\n',
    'npm error Missing script: "tset"',
  ],
  ['npm warn old\nnpm error code E503\nnpm error 503 Service Unavailable\n', 'npm error 503 Service Unavailable'],
  ['# calc\n./a.go:3:2: undefined: x\nFAIL\tcalc [build failed]\n', './a.go:3:2: undefined: x'],
  ['starting\nsh: 1: pytset: not found\nbye\n', 'sh: 1: pytset: not found'],
  ['one\ntwo\n', 'two'],
  ['', ''],
])('%j comes down to %j', (output, summary) => {
  expect(summarizeFailure(output)).toBe(summary);
});
