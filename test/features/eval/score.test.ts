import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { describe, expect, test, vi } from 'vitest';
import { loadCases, writeFiles } from '../../../src/config/evals.ts';
import { lastObject } from '../../../src/features/eval/answer.ts';
import { promptFor } from '../../../src/features/eval/case.ts';
import { score } from '../../../src/features/eval/score.ts';
import { Directory } from '../../../src/state/directory.ts';
import { SKILLS } from '../../../src/state/task.ts';
import { ANSWERS } from '../../support/eval-answers.ts';
import { isRunning, temporaryFolder } from '../../support/project.ts';

const BUILT_IN = loadCases(new Directory(path.join(process.env.HOME, 'agents')));
const builtIn = (name) => BUILT_IN.find((each) => each.name === name);

function judge(evalCase, { answer = '', files = {} } = {}) {
  const folder = temporaryFolder();
  writeFiles(folder, { ...evalCase.files, ...files });
  return score(evalCase, answer, folder);
}

function own(fields) {
  const root = temporaryFolder();
  writeFiles(root, { 'evals/own.toml': stringify({ skill: 'code', prompt: 'Do it.', ...fields }) });
  return loadCases(new Directory(root)).find(({ name }) => name === 'own');
}

test('every skill has at least three cases', () => {
  expect(SKILLS.filter((skill) => BUILT_IN.filter((each) => each.skill === skill).length < 3)).toEqual([]);
});

describe.each(BUILT_IN)('$name', (evalCase) => {
  const { right, wrong, reason } = ANSWERS[evalCase.name];

  test('the reference answer passes', async () => {
    expect(await judge(evalCase, right)).toBeUndefined();
  });

  test('a plausible wrong answer fails', async () => {
    expect(await judge(evalCase, wrong)).toMatch(reason);
  });

  test('an empty answer fails, and so does an echo of the prompt and the files', async () => {
    const echo = [promptFor(evalCase), ...Object.values(evalCase.files)].join('\n');
    const writing = (text) => Object.fromEntries(evalCase.writes.map((name) => [name, text]));
    expect(await judge(evalCase)).toBeTruthy();
    expect(await judge(evalCase, { files: writing('') })).toBeTruthy();
    expect(await judge(evalCase, { answer: echo, files: writing(echo) })).toBeTruthy();
  });
});

test('a review may make one false finding, and may not list everything', async () => {
  const listing = (lines) =>
    judge(builtIn('review-orders'), {
      answer: JSON.stringify({ findings: lines.map((line) => ({ file: './orders.mjs', line })) }),
    });
  expect(await listing([17, 32, 33, 49, 8])).toBeUndefined();
  expect(await listing([17, 32, 49, 8, 27])).toBe('it made 2 false findings');
  expect(await listing([...Array(60).keys()])).toMatch(/false findings/);
});

test('tests that always fail catch nothing', async () => {
  const files = { 'split.test.mjs': "import { test } from 'node:test'; test('no', () => { throw new Error('no'); });" };
  expect(await judge(builtIn('test-split'), { files })).toMatch(/fail on the right code/);
});

test('only the last object of an answer counts, whatever surrounds it', () => {
  expect(lastObject('Perhaps {"a": 1}. No: {"a": {"b": "}"}} as in f() { x }')).toEqual({ a: { b: '}' } });
  expect(lastObject('{"a": <number>}')).toBeUndefined();
});

describe('a check', () => {
  const importing = (code, fields) =>
    judge(own({ writes: ['a.mjs'], check: "import './a.mjs';", ...fields }), {
      files: { 'a.mjs': code },
    });

  test('is not passed by exiting early', async () => {
    expect(await importing('process.exit(0)')).toBe('it exited before the check was over');
  });

  test("that is not JavaScript is the case's mistake, unlike an agent's file that is not", async () => {
    await expect(judge(own({ check: 'const = 1;' }))).rejects.toThrow('not valid JavaScript');
    expect(await importing('const = 1;')).toMatch(/^SyntaxError/);
    expect(await importing('', { check: "import { b } from './a.mjs';" })).toMatch(/^SyntaxError/);
  });

  test('gets no keys', async () => {
    vi.stubEnv('SOME_API_KEY', 'made-up');
    expect(await importing('throw new Error("key: " + process.env.SOME_API_KEY)')).toBe('Error: key: undefined');
  });

  test('cannot write outside its folder, or start a program', async () => {
    const outside = path.join(temporaryFolder(), 'outside');
    expect(await importing(`import fs from 'node:fs'; fs.writeFileSync('${outside}', '');`)).toMatch(/restricted/);
    expect(fs.existsSync(outside)).toBe(false);
    expect(await importing("import { execSync } from 'node:child_process'; execSync('true');")).toMatch(/restricted/);
  });

  test('that hangs is ended, and its folder removed', async () => {
    const temp = temporaryFolder();
    const evalCase = own({ check: 'for (;;);', check_timeout: '0.3s' });
    vi.stubEnv('TMPDIR', temp);
    expect(await score(evalCase, '', temp)).toBe('it did not end within 0.3 s');
    expect(fs.readdirSync(temp)).toEqual([]);
  });

  test('leaves nothing running, even in another session', async () => {
    const code = `import { spawn } from 'node:child_process';
      throw new Error([true, false].map((detached) => spawn('sleep', ['600'], { detached, stdio: 'ignore' }).pid).join(' '));`;
    const pids = (await importing(code, { subprocesses: true })).match(/\d+/g);
    expect(pids.map(isRunning)).toEqual([false, false]);
  });

  test('is not given a file that the agent only linked to', async () => {
    const folder = temporaryFolder();
    writeFiles(folder, { 'real.mjs': '' });
    fs.symlinkSync('real.mjs', path.join(folder, 'a.mjs'));
    expect(await score(own({ writes: ['a.mjs'], check: '1' }), '', folder)).toMatch(/did not write a.mjs/);
  });
});
