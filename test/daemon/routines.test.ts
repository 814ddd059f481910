import { expect, test } from 'vitest';
import { createProject, until } from '../support/project.ts';

const providers = { a: 'mark ran; echo x > "$AGENTS_TASK_ID.txt"; echo done' };
const tidy = (cron, more) => ({ name: 'tidy', cron, prompt: 'Tidy up.', ...more });
const RECORDS = 'agents/run/routines.json';
const YEARS = 3 * 366 * 86_400_000;
const tasksOf = async (p) => (await p.json('status')).tasks;

test('a routine is queued on time in an empty queue, and not again until its work is merged', async () => {
  const p = createProject({ providers, git: true, settings: { routine: [tidy('*/2 * * * * *')] } });
  expect((await p.ok('run')).stderr).toContain("Routine 'tidy'");
  const [first] = await p.marked('ran');
  expect(await p.reaches(first, 'complete')).toMatchObject({ source: { type: 'routine', name: 'tidy' }, base: 'main' });
  const since = Date.now();
  await until(() => JSON.parse(p.read(RECORDS))[0].upTo > since);
  expect(JSON.parse(p.read(RECORDS))[0].heldBy).toBe(first);
  expect(await tasksOf(p)).toHaveLength(1);

  await p.ok('merge', first);
  await p.marked('ran', 2);
});

test('missed times run once, even if the daemon dies before it has recorded that', async () => {
  const p = createProject({ providers, settings: { routine: [tidy('@yearly')] } });
  await p.ok('run', '--wait');
  await p.ok('stop');
  expect(await tasksOf(p)).toEqual([]);

  const missed = JSON.stringify([{ ...JSON.parse(p.read(RECORDS))[0], upTo: Date.now() - YEARS }]);
  p.write(RECORDS, missed);
  await p.ok('start', 'coder-agent', 'by day', '--wait');
  expect((await p.ok('status')).stdout).toContain("Routine 'tidy' was due");
  expect(await p.json('run', '--wait')).toMatchObject([{ prompt: 'Tidy up.', status: 'complete' }]);

  await p.killDaemon();
  p.write(RECORDS, missed);
  await p.ok('run', '--wait');
  expect(await tasksOf(p)).toHaveLength(2);
  expect((await p.ok('status')).stdout).toContain("Routine 'tidy' is next due");
});

test("a repository's routine runs only once the user has allowed it, and they are told how", async () => {
  const p = createProject({ providers, git: true });
  p.write('agents/config.toml', '[[routine]]\nname = "theirs"\ncron = "* * * * * *"\nprompt = "Tidy up."\n');
  for (const command of ['run', 'status', 'check'])
    expect((await p.agents(command)).all.replace(/\s+/g, ' ')).toContain(
      `routines = true under [projects."${p.path}"]`,
    );

  p.configure({ providers, settings: { projects: { [p.path]: { routines: false } } } });
  expect((await p.ok('run', '--wait')).stderr).not.toContain('routines');
  expect([p.exists(RECORDS), await tasksOf(p)]).toEqual([false, []]);

  p.configure({ providers, settings: { projects: { [p.path]: { routines: true } } } });
  await p.marked('ran');
});

test('a routine with an unknown agent is reported, and queues nothing', async () => {
  const routine = [tidy('* * * * * *', { agent: 'codr-agent' }), tidy('* * * * * *', { name: 'sound' })];
  const p = createProject({ providers, git: true, settings: { routine } });
  expect((await p.ok('run')).stderr).toMatch(/no agent 'codr-agent'. Did you mean 'coder-agent'/);
  await p.marked('ran');
  expect((await tasksOf(p)).map(({ source }) => source.name)).toEqual(['sound']);
  expect((await p.agents('check')).exitCode).toBe(1);
});
