import fs from 'node:fs';
import { expect, test } from 'vitest';
import { asides, createNight, night } from '../support/batch.ts';
import { printedBy, runProgram } from '../support/program.ts';
import { createProject } from '../support/project.ts';
import { says } from '../support/suite.ts';

test('importing and opening have no side effects, and the surface is small', async () => {
  const p = createProject();
  const program = `await open(); print([Object.keys(await import(${JSON.stringify(new URL('../../dist/index.mjs', import.meta.url))})), process.eventNames().filter((name) => /^SIG|^un/.test(name))]);`;
  expect(await printedBy(runProgram(p, program))).toEqual([[['open'], []]]);
  expect([fs.readdirSync(p.path), p.exists('../home/.local')]).toEqual([[], false]);
});

test('it queues, runs, follows events and reads results', async () => {
  const p = createProject({ providers: { a: 'limit', b: 'echo done' } });
  const program = `
    const queue = await open();
    const events = queue.events();
    const { taskId } = await queue.start('the work');
    await queue.run({ parallel: 1 });
    const types = [];
    for await (const { type } of events) if (types.push(type) && type === 'finished') break;
    print([types, (await queue.task(taskId)).result, (await queue.tasks()).length]);
    print(await queue.start(' ').catch((error) => error.name));
    print(await queue.cancel(taskId).catch((error) => error.name));
    await queue.stop();`;
  expect(await printedBy(runProgram(p, program))).toEqual([
    [['attempt', 'attempt', 'finished'], 'done', 1],
    'InputError',
    'Refusal',
  ]);
});

test('an aborted wait leaves the task running, to be cancelled', async () => {
  const p = createProject({ providers: { a: 'pause never' } });
  const program = `
    const queue = await open();
    const { taskId } = await queue.start('x');
    const control = new AbortController();
    print(await queue.wait(taskId, { signal: control.signal, onEvent: () => control.abort() }).catch((error) => error.name));
    print([(await queue.task(taskId)).status, (await queue.cancel(taskId)).status]);`;
  expect(await printedBy(runProgram(p, program))).toEqual(['AbortError', ['running', 'cancelled']]);
});

test("a limit thrown by the caller's provider is handed off, and its work goes through the gates", async () => {
  const p = createProject({
    git: true,
    providers: { other: 'mark other; echo done' },
    settings: { verify: 'cat one two' },
  });
  const program = `
    class First {
      name = 'First';
      run(prompt, { cwd }) {
        fs.writeFileSync(cwd + '/one', this.name);
        throw Object.assign(new Error('Not now'), { status: 429, resetAt: new Date(Date.now() + 7_200_000) });
      }
    }
    const second = { name: 'second', skills: ['code'], judgement: 5, async run(prompt, { cwd }) { fs.writeFileSync(cwd + '/two', '2'); return prompt; } };
    const queue = await open({ providers: [new First(), second] });
    print(await queue.wait((await queue.start('the work')).taskId));`;
  const [task] = await printedBy(runProgram(p, program));
  expect(p.story(task.taskId)).toEqual(['first quota', 'second ok', 'verify ok']);
  expect(task.result).toMatch(/the work.*first hit its quota/s);
  expect(p.git('show', `${task.branch}:one`)).toBe('First');
  expect(p.marks('other')).toEqual([]);
});

test("its providers take no one else's tasks, and each program runs its own", async () => {
  const p = createProject({ providers: { a: 'limit' } });
  p.queue('theirs');
  await p.ok('run');
  const program = (word) => `
    const queue = await open({ providers: [{ name: 'mine', run: () => '${word}' }] });
    mark('open'); await pause('go');
    print((await queue.wait((await queue.start('x')).taskId)).result);
    mark('done'); await pause('end');`;
  const both = ['one', 'two'].map((word) => runProgram(p, program(word)));
  await p.marked('open', 2);
  p.release('go');
  await p.marked('done', 2);
  p.release('end');
  expect(await Promise.all(both.map(printedBy))).toEqual([['one'], ['two']]);
  expect(p.story('theirs')).toEqual(['a quota']);
});

test('when the program dies, the next holder starts from the last checkpoint in a fresh worktree', async () => {
  const p = createProject({
    git: true,
    providers: { first: 'echo 1 > saved; limit', last: 'mark files "$(echo *)"; mark cwd "$PWD"; echo done' },
  });
  const program = runProgram(
    p,
    `
    const run = (prompt, { cwd }) => { fs.writeFileSync(cwd + '/unsaved', 'x'); mark('cwd', cwd); return pause('never'); };
    const queue = await open({ providers: [{ name: 'mine', run }] });
    await queue.wait((await queue.start('x', { chain: ['first', 'mine', 'last'] })).taskId);`,
  );
  await p.marked('cwd');
  program.kill('SIGKILL');
  const [old, fresh] = await p.marked('cwd', 2);
  const [{ taskId }] = (await p.json('status')).tasks;
  await p.reaches(taskId, 'complete');
  expect(p.story(taskId)).toEqual(['first quota', 'mine lost', 'last ok']);
  expect(fresh).not.toBe(old);
  expect(p.marks('files')).toEqual(['README.md saved']);

  await p.ok('merge', taskId);
  await p.ok('prune', '--older-than', '0s');
  expect(p.exists(`${old}/unsaved`)).toBe(true);
  await p.ok('discard', taskId);
  expect(p.exists(old)).toBe(false);
});

test('a cancel aborts its signal, signals no process, and refuses the late answer', async () => {
  const p = createProject();
  const program = `
    let late;
    const aborted = new Promise((resolve) => { late = resolve; });
    const run = (prompt, { taskId, signal }) => { queue.cancel(taskId); return new Promise((resolve) => signal.addEventListener('abort', () => { resolve('too late'); late(); })); };
    const queue = await open({ providers: [{ name: 'mine', run }] });
    const { taskId } = await queue.start('x');
    await Promise.all([queue.wait(taskId), aborted]);
    await queue.close();
    print(await queue.task(taskId));`;
  const [task] = await printedBy(runProgram(p, program));
  expect([task.status, task.result]).toEqual(['cancelled', undefined]);
});

test('a program lives until its attempt has heard of a cancel, with nothing else to wait for', async () => {
  const p = createProject();
  const program = runProgram(
    p,
    `const run = (prompt, { taskId, signal }) => new Promise(() => { signal.onabort = () => print('aborted'); mark('began', taskId); });
    const queue = await open({ providers: [{ name: 'mine', run }] });
    await queue.start('x');
    await queue.run();
    await pause('alone');
    mark('alone');`,
  );
  const [id] = await p.marked('began');
  p.release('alone');
  await p.marked('alone');
  await p.ok('cancel', id);
  expect(await printedBy(program)).toEqual(['aborted']);
});

test('a task waits for a program that has gone, and goes on when it is back', async () => {
  const p = createProject();
  const opening = `const queue = await open({ providers: [{ name: 'mine', run: () => 'done' }] });`;
  const [{ taskId }] = await printedBy(runProgram(p, `${opening} print(await queue.start('x'));`));
  expect(await p.agents('run', '--wait')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('the program that provides it is not running'),
  });
  expect(await printedBy(runProgram(p, `${opening} print((await queue.wait('${taskId}')).result);`))).toEqual(['done']);
});

test('wrong options are refused, and nothing is queued', async () => {
  const p = createProject();
  const program = `
    const queue = await open();
    const calls = [queue.start('x', { review: 'yes' }), queue.start('x', { verfy: 'true' }), queue.start('x', { at: new Date() }), queue.start(), queue.wait({}), queue.plan('x', { signal: 1 })];
    print((await Promise.allSettled(calls)).map(({ reason }) => reason.name));`;
  expect(await printedBy(runProgram(p, program))).toEqual([Array(6).fill('InputError')]);
  expect(p.exists('agents')).toBe(false);
});

test('a provider that is not one is refused', async () => {
  const program = `
    const run = () => 'x';
    for (const provider of [{ name: 'claude', run }, { name: 'a/b', run }, { name: 'a' }, { name: 'a', skills: ['cod'], run }])
      print(await open({ providers: [provider] }).catch((error) => error.message));`;
  expect(await printedBy(runProgram(createProject(), program))).toEqual(
    ['already a provider', 'letters, digits', 'function', "Did you mean 'code'?"].map((text) =>
      expect.stringContaining(text),
    ),
  );
});

test('it reads the morning, accepts, lands, undoes and prunes', async () => {
  const p = createNight();
  await night(p, { ...asides('one', 'two'), partial: { script: `touch partial${says('LEFT: the docs')}` } });
  const program = `
    const queue = await open();
    const ids = ({ tasks }) => tasks.map(({ taskId }) => taskId);
    const { headline, batches } = await queue.report();
    print([headline, batches[0].state, (await queue.diff('one')).includes('+# one')]);
    await queue.accept('partial');
    const progress = [];
    const landed = await queue.mergeReady({ except: ['two'], onProgress: (line) => progress.push(line) });
    print([ids(landed), landed.tested, landed.leftOut[0].taskId, progress.at(-1)]);
    print([ids(await queue.undoMerge()), ids(await queue.merge(['two'])), (await queue.pruneMerged()).removed]);
    print(await queue.mergeReady({ except: 3 }).catch((error) => error.name));`;
  expect(await printedBy(runProgram(p, program))).toEqual([
    ['2 ready and tested together: agents merge --ready. 1 needs you.', 'passed', true],
    [['one', 'partial'], true, 'two', 'verify passes for 2 tasks on main'],
    [['one', 'partial'], ['two'], ['two']],
    'InputError',
  ]);
});
