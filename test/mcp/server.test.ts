import { expect, test } from 'vitest';
import { connect } from '../support/mcp.ts';
import { createProject, isRunning, until } from '../support/project.ts';

test('a model lists, queues, reads and annotates tasks', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const { client, call } = await connect(p, 'Claude');
  expect((await client.listTools()).tools.map(({ name }) => name).sort()).toEqual([
    'accept_task',
    'answer_task',
    'claim_task',
    'edit_task',
    'finish_task',
    'get_briefing',
    'get_diff',
    'get_report',
    'import_list',
    'leave_note',
    'list_tasks',
    'merge_ready',
    'open_pull_requests',
    'prune_merged',
    'queue_issues',
    'release_task',
    'start_task',
    'sync_pull_requests',
    'undo_merge',
  ]);
  const { taskId } = await call('start_task', { prompt: 'add CSV export', agent: 'tdd-agent' });
  await call('leave_note', { taskId, text: 'mind the commas' });
  expect((await call('list_tasks')).tasks).toMatchObject([{ taskId, agent: 'tdd-agent', status: 'pending' }]);
  expect((await call('get_briefing', { taskId })).briefing).toMatch(/add CSV export.*## claude.*mind the commas/s);
  await expect(call('get_briefing', { taskId: '../../secret' })).rejects.toThrow('No task matches');
});

test('a claimed task is set up first, and its finished work goes through the gates', async () => {
  const p = createProject({
    git: true,
    providers: { claude: 'echo "VERDICT: REJECTED"', other: 'echo "VERDICT: APPROVED"' },
    settings: { setup: 'echo x > installed', verify: 'cat installed work', review: true },
  });
  p.queue('t');
  p.queue('untouched');
  const { call } = await connect(p, 'claude');
  const { cwd, briefing } = await call('claim_task', { taskId: 't' });
  expect(briefing).toContain('do t');
  expect(p.exists(`${cwd}/installed`)).toBe(true);
  expect((await p.ok('status')).stdout).toContain('claude has claimed it');

  p.write(`${cwd}/work`, 'mine');
  expect(await call('finish_task', { answer: 'I did it' })).toMatchObject({ next: 'verify' });
  expect((await p.reaches('t', 'complete')).result).toBe('I did it');
  expect(p.story('t')).toEqual(['setup ok', 'claude ok', 'verify ok', 'other approved']);
  expect(p.git('ls-tree', '--name-only', 'agents/t')).toBe('README.md\nwork');
  expect(p.story('untouched')).toEqual([]);
});

test('of two claimants and the daemon, exactly one gets each task', async () => {
  const p = createProject({ providers: { a: 'mark ran; pause never' }, settings: { parallel: 6 } });
  const sessions = await Promise.all(['one', 'two'].map((name) => connect(p, name)));
  const ids = ['t1', 't2', 't3', 't4', 't5', 't6'].map((id) => p.queue(id));
  const claim = (taskId) => Promise.allSettled(sessions.map(({ call }) => call('claim_task', { taskId })));
  const first = await claim('t1');
  const [rest] = await Promise.all([Promise.all(ids.slice(1).map(claim)), p.ok('run')]);
  for (const [index, results] of [first, ...rest].entries()) {
    const { attempts } = await p.reaches(ids[index], 'running');
    const winners = ['one', 'two'].filter((_, which) => results[which].status === 'fulfilled');
    expect(attempts.map(({ provider }) => provider)).toEqual(winners.length > 0 ? winners : ['a']);
  }
  expect(first.find(({ reason }) => reason).reason.message).toMatch(/cannot be claimed: (one|two) holds it/);
});

test.each(['closes', 'is killed'])('when the client %s, the task is handed on', async (how) => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('t');
  const { client, call, pid } = await connect(p, 'one');
  await call('claim_task');
  await p.ok('run');
  if (how === 'closes') await client.close();
  else process.kill(pid, 'SIGKILL');
  await p.reaches('t', 'complete');
  expect(p.story('t')).toEqual(['one lost', 'a ok']);
});

test('a claim outlives the daemon and any silence, and a release keeps its work and uses no try', async () => {
  const p = createProject({ git: true, providers: { a: 'cat half' }, settings: { idle_timeout: '1s', timeout: '1s' } });
  p.queue('t');
  const { call } = await connect(p, 'a');
  const { cwd } = await call('claim_task');
  await until(() => Date.now() - Date.parse(p.task('t').attempts[0].startedAt) > 1500);
  await p.killDaemon();
  p.write(`${cwd}/half`, 'half done');
  await call('release_task', { reason: "I've hit my usage limit" });
  expect(p.task('t')).toMatchObject({ status: 'pending' });
  expect(p.task('t').tries).toBeUndefined();
  expect((await p.json('wait', 't'))[0].result).toBe('half done');
  expect(p.briefing('t', 2)).toContain('a gave it back');
});

test('a cancelled claim is not signalled, and its late result is refused', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.queue('t');
  const [{ call, pid }, other] = await Promise.all([connect(p, 'one'), connect(p, 'two')]);
  await call('claim_task');
  await expect(other.call('finish_task', { taskId: 't', answer: 'x' })).rejects.toThrow('not claimed');
  await p.ok('cancel', 't');
  await expect(call('finish_task', { answer: 'late' })).rejects.toThrow('refused');
  expect([isRunning(pid), p.task('t').status]).toEqual([true, 'cancelled']);
  await expect(call('claim_task')).rejects.toThrow('No task is waiting');
  await call('claim_task', { taskId: p.queue('next') });
  expect(await call('finish_task', { answer: 'done' })).toMatchObject({ taskId: 'next', status: 'complete' });
});

test('no tool takes a command or a provider, or gives more access than the task has', async () => {
  const p = createProject({
    providers: { a: { script: 'mark access $AGENTS_ACCESS; echo done', permissions: 'full-host-unattended' } },
  });
  p.queue('reader', { agent: 'reviewer-agent' });
  p.queue('writer');
  const { call } = await connect(p, 'one');
  for (const extra of [{ verify: 'touch x' }, { here: true }, { chain: 'a' }, { agent: 'a' }])
    await expect(call('start_task', { prompt: 'x', ...extra })).rejects.toThrow();

  await call('claim_task', { taskId: 'reader' });
  await expect(call('start_task', { prompt: 'x' })).rejects.toThrow('read-only');
  await expect(call('leave_note', { taskId: 'writer', text: 'x' })).rejects.toThrow('read-only');
  const inside = await connect(p, 'two', { AGENTS_TASK_ID: 'reader', AGENTS_DIR: p.file('agents') });
  await expect(inside.call('claim_task', { taskId: 'writer' })).rejects.toThrow('cannot claim');
  await expect(inside.call('start_task', { prompt: 'x' })).rejects.toThrow('read-only');
  await call('finish_task', { answer: 'read' });

  await call('claim_task', { taskId: 'writer' });
  await p.ok('wait', (await call('start_task', { prompt: 'x' })).taskId);
  expect(p.marks('access')).toEqual(['sandboxed-auto']);
});
