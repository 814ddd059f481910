import { expect, test } from 'vitest';
import { isRunning, until } from '../support/project.ts';
import { createCluster } from './cluster.ts';

const WAITS = 'echo "$TEST_ROOT" > result; echo working; mark pid $$; pause go; echo done';

async function running(options) {
  const cluster = await createCluster(options);
  const one = await cluster.addWorker('one', { first: 'touch saved; limit', a: WAITS });
  cluster.p.queue('t', { chain: 'first,a' });
  await cluster.p.ok('run');
  const [pid] = await one.marked('pid');
  await until(() => cluster.p.exists('agents/logs/t.2.log'));
  return { ...cluster, one, pid };
}

test("a killed worker's agent is stopped, and its task moves on from the last checkpoint", async () => {
  const { p, one, pid, addWorker, story } = await running();
  await addWorker('two', { a: 'echo *' });
  one.process.kill('SIGKILL');
  expect((await p.reaches('t', 'complete')).result).toBe('README.md saved');
  expect(story('t')).toEqual(['first@one quota', 'a@one lost', 'a@two ok']);
  await until(() => !isRunning(pid));
});

test.each(['is still running', 'has finished'])(
  'a frozen worker wakes when its agent %s, and only its successor counts',
  async (state) => {
    const { p, one, pid, addWorker, story, refs } = await running();
    const two = await addWorker('two', { a: WAITS });
    one.process.kill('SIGSTOP');
    await two.marked('pid');
    if (state === 'has finished') {
      one.release('go');
      await until(() => !isRunning(pid));
    }
    one.process.kill('SIGCONT');
    await until(() => !isRunning(pid) && one.output.includes('was taken back; what was done here stays on'));
    expect(story('t')).toEqual(['first@one quota', 'a@one lost', 'a@two running']);
    two.release('go');
    await p.reaches('t', 'complete');
    expect(p.git('show', 'agents/t:result')).toBe(two.root);
    await expect.poll(refs).toBe('');
  },
);

test('a result waits for a coordinator that was killed, and nothing runs twice', async () => {
  const { p, one, pid, story } = await running();
  await p.killDaemon();
  one.release('go');
  await until(() => !isRunning(pid));
  await p.ok('run', '--wait');
  expect(story('t')).toEqual(['first@one quota', 'a@one ok']);
  expect([one.marks('pid'), p.read('agents/logs/t.2.log')]).toEqual([[pid], 'working\ndone\n']);
});

test('twelve tasks each run once, while the coordinator is killed again and again', async () => {
  const { p, addWorker } = await createCluster({ lease: '10s' });
  const a = 'mark ran "$(grep -o "^do t[0-9]*")"; touch x; echo done';
  const workers = await Promise.all(['one', 'two'].map((name) => addWorker(name, { a })));
  const ids = Array.from({ length: 12 }, (_, n) => p.queue(`t${n}`, { chain: 'a' }));
  for (let kill = 1; kill <= 6; kill++) {
    const daemon = p.agents('daemon');
    let log = '';
    daemon.stderr.on('data', (data) => {
      log += data;
      // At a launch or at an end, and so between the steps of each.
      if ((log.match(/takes|is complete/g) ?? []).length > kill % 3) daemon.kill('SIGKILL');
    });
    await daemon;
  }
  await p.ok('run', '--wait');
  expect(workers.flatMap((w) => w.marks('ran')).sort()).toEqual(ids.map((id) => `do ${id}`).sort());
  expect(ids.map((id) => p.story(id).join())).toEqual(ids.map(() => 'a ok'));
});

test('while Redis is down local work goes on, and when it returns empty a live job is kept', async () => {
  const { p, one, redis, story } = await running({ providers: { local: 'echo done' } });
  await redis.kill();
  await expect.poll(async () => (await p.ok('status')).stderr).toMatch(/cannot be reached.*only on this machine/);
  await p.ok('wait', p.queue('meanwhile'));
  one.release('go');
  await redis.start();
  await p.reaches('t', 'complete');
  expect(story('t')).toEqual(['first@one quota', 'a@one ok']);
  expect((await p.json('status')).problems).toEqual([]);

  await p.ok('wait', p.queue('later', { chain: 'a' }));
  expect(story('later')).toEqual(['a@one ok']);
});

test('when Redis returns empty, the job of a worker that stays silent is queued again', async () => {
  const { p, one, redis, addWorker, story } = await running();
  await addWorker('two', { a: 'echo done' });
  await redis.kill();
  one.process.kill('SIGKILL');
  await redis.start();
  const back = Date.now();
  const { attempts } = await p.reaches('t', 'complete');
  expect(story('t')).toEqual(['first@one quota', 'a@one lost', 'a@two ok']);
  // The lease is 3 s, and the server was back a moment before `back`.
  expect(Date.parse(attempts[1].endedAt) - back).toBeGreaterThan(2000);
});
