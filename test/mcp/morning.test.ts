import { expect, test } from 'vitest';
import { asides, createNight, night } from '../support/batch.ts';
import { connect } from '../support/mcp.ts';
import { says } from '../support/suite.ts';

test("the user's own session reads the morning, accepts, lands, undoes and prunes", async () => {
  const p = createNight();
  await night(p, { ...asides('one', 'two'), partial: { script: `touch partial${says('LEFT: the docs')}` } });
  const { call } = await connect(p, 'claude');
  expect(await call('get_report')).toMatchObject({ batches: [{ state: 'passed', tasks: ['one', 'two'] }] });
  expect((await call('get_diff', { taskId: 'one' })).diff).toContain('+# one');
  await call('accept_task', { taskId: 'partial' });
  expect(await call('merge_ready', { except: ['two'] })).toMatchObject({ merged: ['one', 'partial'], tested: true });
  expect((await call('undo_merge')).unmerged).toEqual(['one', 'partial']);
  await call('merge_ready');
  expect((await call('prune_merged')).removed).toEqual(['one', 'two', 'partial']);
});

test('an agent inside a task, or one that holds a claim, can do none of that', async () => {
  const p = createNight();
  await night(p, asides('one', 'two'));
  await p.ok('stop');
  const claimant = await connect(p, 'claude');
  await claimant.call('claim_task', { taskId: p.queue('claimed') });
  const inside = await connect(p, 'codex', { AGENTS_TASK_ID: 'one' });
  for (const { call } of [claimant, inside])
    for (const [tool, args] of [['accept_task', { taskId: 'one' }], ['merge_ready'], ['undo_merge'], ['prune_merged']])
      await expect(call(tool, args)).rejects.toThrow('Only the user can');
  await claimant.call('release_task');
});
