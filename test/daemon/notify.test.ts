import { expect, test } from 'vitest';
import { createProject, isRunning, until } from '../support/project.ts';

test('the hook hears of each task that ends, a provider that goes down, and the drained queue', async () => {
  const p = createProject({
    git: true,
    providers: { a: 'echo "401 Unauthorized" >&2; exit 1', b: '[ "$AGENTS_TASK_ID" = good ] && echo done' },
    settings: { notify: ['hook', '$(two words)'] },
  });
  p.program('hook', 'mark argument "$1"; cat >> "$TEST_ROOT/signals/events"');
  p.queue('good');
  p.queue('bad', { after: ['good'] });
  p.queue('held', { hold: true });
  await p.agents('run', '--wait');

  const common = { message: expect.any(String), project: p.path, time: expect.any(String) };
  expect((await p.marked('events', 4)).map((line) => JSON.parse(line))).toEqual(
    expect.arrayContaining([
      { event: 'provider', provider: 'a', outcome: 'auth', ...common },
      { event: 'task', taskId: 'good', status: 'complete', branch: 'agents/good', ...common },
      { event: 'task', taskId: 'bad', status: 'failed', branch: 'agents/bad', ...common },
      { event: 'drained', waiting: 1, ...common },
    ]),
  );
  expect(p.marks('argument')).toEqual(Array(4).fill('$(two words)'));
});

test('a hook that hangs holds up no task, command or stop', async () => {
  const p = createProject({ providers: { a: 'echo done' }, settings: { notify: ['hook'] } });
  p.program('hook', 'mark hooks $$; pause hooks');
  p.queue('unwanted');
  await p.ok('cancel', 'unwanted');
  p.queue('one');
  p.queue('two', { after: ['one'] });
  await p.ok('run', '--wait');
  const hooks = await p.marked('hooks', 4);
  await p.ok('stop');
  expect(hooks.filter(isRunning)).toEqual(hooks);
  p.release('hooks');
});

test.each([[['sh', '-c', 'exit 3']], [['no-such-program']], [['sh', '\0']]])(
  'the failing hook %j is logged, and harms nothing',
  async (notify) => {
    const p = createProject({ providers: { a: 'echo done' }, settings: { notify } });
    p.queue('one');
    p.queue('two', { after: ['one'] });
    await p.ok('run', '--wait');
    await until(() => p.read('agents/logs/daemon.log').includes('the notify hook failed'));
    expect(p.read('agents/logs/daemon.log').match(/the daemon (started|failed)/g)).toEqual(['the daemon started']);
  },
);
