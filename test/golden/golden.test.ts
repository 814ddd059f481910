// What every face shows for three stored nights, word for word. After a change that is meant, run this with -u.
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createDemo } from '../../src/features/demo/create.ts';
import { startConsole } from '../support/console.ts';
import { connect } from '../support/mcp.ts';
import { createProject, PACKAGE } from '../support/project.ts';

const HOUR = 3_600_000;

function stopClock(p, now) {
  const file = path.join(p.root, 'clock.cjs');
  p.write(file, `Date.now = () => ${now};`);
  p.env.NODE_OPTIONS = `--require ${file}`;
}

/** The order of a JSON object's keys is no promise. */
const withSortedKeys = (_key, value) =>
  value?.constructor === Object
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

/** `ids` are the tasks that are also shown one by one. */
async function everyFace(p, ids) {
  const shown = [];
  const add = (heading, value) =>
    shown.push(`$ ${heading}\n${typeof value === 'string' ? value : JSON.stringify(value, withSortedKeys, 1)}\n`);
  const commands = ['status', 'status failed', 'status --json', 'report', 'report --markdown', 'report --json'];
  for (const command of [...commands, 'report --since 3d', ...ids.map((id) => `status ${id}`)]) {
    const { stdout, stderr } = await p.ok(...command.split(' '));
    add(`agents ${command}`, command.endsWith('--json') ? JSON.parse(stdout) : `${stderr}\n${stdout}`.trimStart());
  }
  const { get } = await startConsole(p);
  const ofTasks = ids.flatMap((id) => ['', '/log?attempt=1', '/diff'].map((end) => `tasks/${id}${end}`));
  for (const route of ['overview', 'tasks', 'timeline', 'providers', 'agents', ...ofTasks])
    add(`GET /api/${route}`, await get(route));
  const [overview, { tasks }] = [await get('overview'), await p.json('report')];
  const idsOf = (rows) => rows.map(({ taskId }) => taskId).sort();
  for (const name of ['ready', 'attention'])
    expect(idsOf(overview[name].tasks)).toEqual(idsOf(tasks.filter(({ group }) => group === name)));
  const { client, call } = await connect(p, 'claude');
  add('MCP tools', (await client.listTools()).tools);
  add('MCP list_tasks', await call('list_tasks'));
  for (const taskId of ids) add(`MCP get_briefing ${taskId}`, await call('get_briefing', { taskId }));
  return shown
    .join('\n')
    .replaceAll(p.root, '<root>')
    .replace(/\b[0-9a-f]{40}\b|(?<=merged as )[0-9a-f]{8}/g, '<commit>');
}

test('the format-1 fixture', async () => {
  const p = createProject();
  fs.cpSync(path.join(PACKAGE, 'test/fixtures/format-1'), p.root, { recursive: true });
  const now = Date.parse(p.task('complete').createdAt) + HOUR;
  // This one was saved by hand, and takes its time from its file.
  fs.utimesSync(p.file('agents/tasks/pending.json'), now / 1000, now / 1000);
  stopClock(p, now);
  await expect(await everyFace(p, ['complete', 'failed', 'goal', 'pending'])).toMatchFileSnapshot('format-1.txt');
});

test('the demo night', async () => {
  const p = createProject();
  const now = Date.parse('2026-12-26T07:00:00Z');
  const clock = vi.spyOn(Date, 'now').mockReturnValue(now);
  const { project, env, remove } = await createDemo({ night: true }).finally(() => clock.mockRestore());
  onTestFinished(remove);
  p.path = project;
  Object.assign(p.env, { XDG_CONFIG_HOME: env.XDG_CONFIG_HOME, XDG_STATE_HOME: env.XDG_STATE_HOME });
  stopClock(p, now);
  await expect(await everyFace(p, ['k3f9', 'g5rt', 'v9se', 'c4ju'])).toMatchFileSnapshot('demo-night.txt');
});

test('a night in which much went wrong', async () => {
  const p = createProject({ git: true, providers: { a: 'true' } });
  const now = Date.parse('2026-12-26T07:00:00Z');
  const start = p.commit({ 'a.txt': 'one\n', 'a.test.js': 'test();\n' });
  const at = (hours) => new Date(now - hours * HOUR).toISOString();
  const ran = (step, fields = {}) => ({ step, startedAt: at(5), endedAt: at(4), outcome: 'ok', ...fields });
  const work = ran('work', { provider: 'a', changed: true });
  const fails = (fields) => ran('verify', { command: 'npm test', outcome: 'error', reason: 'exit 1', ...fields });
  const queue = (id, fields) => p.queue(id, { createdAt: at(9), base: 'main', ...fields });
  const finished = (id, fields) => queue(id, { status: 'complete', completedAt: at(3), attempts: [work], ...fields });
  const onBranch = (id, change, fields) => {
    p.git('switch', '--quiet', '--create', `agents/${id}`, start);
    const head = change();
    p.git('switch', '--quiet', 'main');
    finished(id, { branch: `agents/${id}`, startCommit: start, baseCommit: start, head, ...fields });
  };
  onBranch('conflicts', () => p.commit({ 'a.txt': 'two\n' }));
  onBranch('unchanged', () => start);
  onBranch('cancelled', () => p.commit({ 'c.txt': '' }), { status: 'cancelled' });
  onBranch('old-and-ready', () => p.commit({ 'o.txt': '' }), { completedAt: at(60) });
  onBranch('flagged', () => p.git('rm', '--quiet', 'a.test.js') || p.commit({ 'f.txt': '' }), {
    attempts: [
      work,
      fails(),
      fails({ onBase: true }),
      work,
      ran('verify', { command: 'npm test' }),
      ran('review', { provider: 'a', verdict: 'approved' }),
    ],
  });
  p.commit({ 'a.txt': 'three\n' });
  finished('old-failure', { status: 'failed', error: 'it gave up', completedAt: at(60) });
  finished('rejected', { kind: 'pipeline', agent: 'orchestrator', verdict: 'rejected', attempts: [] });
  finished('reader', { agent: 'reviewer-agent', attempts: [{ ...work, changed: false }] });
  finished('here', { here: true });
  finished('discarded', { status: 'cancelled', discarded: true });
  queue('repair', { attempts: [work, fails(), fails({ onBase: true })], repairs: 1 });
  queue('findings', { attempts: [work, ran('review', { provider: 'a', verdict: 'rejected', said: 'No tests.' })] });
  queue('held', { hold: true });
  queue('later', { at: at(-2) });
  queue('orphan', { after: ['nobody'] });
  queue('circle', { after: ['circle'] });
  queue('child', { after: ['later'] });
  queue('no-provider', { chain: ['codex'] });
  queue('no-agent', { agent: 'coder' });
  stopClock(p, now);
  await expect(await everyFace(p, ['flagged', 'repair', 'findings'])).toMatchFileSnapshot('troubled-night.txt');
});
