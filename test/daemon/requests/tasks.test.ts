import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import {
  attempt,
  complete,
  createRepository,
  filesOn,
  plan,
  refused,
  reported,
  rewrite,
  worktrees,
} from '../../support/branches.ts';

describe('revise', () => {
  test('continues on the branch with the feedback and the moved base, and passes the gates again', async () => {
    const p = createRepository({ settings: { setup: 'true', verify: 'true' } });
    await complete(p, { t: 'echo try >> x' });
    p.commit({ later: '' });
    await p.ok('revise', 't', 'quote the commas', '--no-update', '--wait');
    expect(p.story('t').slice(3)).toEqual(['setup ok', 'a ok', 'verify ok']);
    expect(p.briefing('t', 5)).toContain('quote the commas');
    expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'x']);

    await p.ok('revise', 't', 'and the quotes', '--wait');
    expect(p.briefing('t', 8)).toMatch(/quote the commas[\s\S]*and the quotes/);
    expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'later', 'x']);
    expect((await reported(p)).t.diff).toMatchObject({ files: 1, added: 3 });
  });

  test('has a conflict with the base resolved, after which the task merges', async () => {
    const p = createRepository();
    await complete(p, { t: 'echo theirs > README.md' });
    p.commit({ 'README.md': 'mine\n' });
    expect((await reported(p)).t).toMatchObject({
      group: 'attention',
      why: expect.stringMatching(/conflicts with main in README\.md.*agents revise t/),
    });
    rewrite(p, 't', 'grep -q "^<<<<<<<" README.md && echo both > README.md');
    await p.ok('revise', 't', '--wait');
    await p.ok('merge', 't');
    expect(p.read('README.md')).toBe('both\n');
  });

  test('is refused for an unfinished task, without feedback, or while the user is on the branch', async () => {
    const p = createRepository();
    await complete(p, { t: 'touch x' });
    plan(p, { waiting: '' });
    expect(await refused(p, 'revise', 'waiting', 'more')).toContain('agents note');
    expect((await p.agents('revise', 't', ' ')).exitCode).toBe(2);
    p.git('switch', 'agents/t');
    for (const args of [
      ['revise', 't', 'more'],
      ['open', 't'],
      ['discard', 't'],
    ])
      expect(await refused(p, ...args)).toContain(`agents/t is checked out in ${p.path}`);
    expect(p.task('t').status).toBe('complete');
  });
});

describe('open', () => {
  test("restores the worktree, and the user's commits are kept, flagged and merged", async () => {
    const p = createRepository({ settings: { copy: ['.env'], setup: 'true' } });
    p.write('.env', '');
    await complete(p, { t: 'touch x' });
    const { stdout: folder, stderr } = await p.ok('open', 't');
    expect(folder).toBe(fs.realpathSync(p.file('agents/workspace/t')));
    expect(stderr).toContain('Setup has not run');
    expect(p.exists(`${folder}/x`) && p.exists(`${folder}/.env`)).toBe(true);

    p.write(`${folder}/mine`, '');
    await p.ok('open', 't');
    expect(await refused(p, 'merge', 't')).toContain('mine');
    p.git('-C', folder, 'add', 'mine');
    p.git('-C', folder, 'commit', '--message', 'Mine');
    await p.ok('open', 't', { cwd: folder });
    expect((await reported(p)).t.flags).toContain('has commits made after it was checked');
    await p.ok('merge', 't');
    expect(filesOn(p, 'main')).toEqual(['README.md', 'mine', 'x']);
    expect(worktrees(p)).toBe(0);
  });

  test('what the user leaves uncommitted there is kept when the task goes on', async () => {
    const p = createRepository({ settings: { setup: 'true', verify: '[ -e fix ]', repairs: 0 } });
    await attempt(p, { t: 'touch x' });
    await p.ok('open', 't');
    p.write('agents/workspace/t/fix', '');
    await p.ok('retry', 't');
    await p.ok('wait', 't');
    expect(filesOn(p, 'agents/t')).toEqual(['README.md', 'fix', 'x']);
  });

  test('a merge that the user leaves unfinished there is put to the agent', async () => {
    const p = createRepository();
    await complete(p, { t: 'echo theirs > README.md' });
    p.commit({ 'README.md': 'mine\n' });
    const { path } = await p.json('open', 't');
    expect(() => p.git('-C', path, 'merge', 'main')).toThrow();
    await p.ok('revise', 't', 'finish this', '--wait');
    expect(p.briefing('t', 2)).toContain('these files conflict: README.md');
  });

  test("prints the command that resumes the vendor's conversation", async () => {
    const p = createRepository({ providers: {} });
    p.env.XDG_STATE_HOME = `${p.home}/my state`;
    const session = '0199aaaa-bbbb-4ccc-8ddd-eeeeffff0000';
    const events = [
      { type: 'thread.started', thread_id: session },
      { type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text: 'done' } },
      { type: 'turn.completed', usage: { input_tokens: 1500, cached_input_tokens: 0, output_tokens: 20 } },
    ];
    p.program(
      'codex',
      `[ "$1" = exec ] || exit 0; touch x\n${events.map((event) => `echo '${JSON.stringify(event)}'`).join('\n')}`,
    );
    p.queue('t');
    expect(await refused(p, 'open', 't')).toContain('is pending');
    await p.ok('wait', 't');
    const { stdout } = await p.ok('open', 't');
    const folder = fs.realpathSync(p.file('agents/workspace/t'));
    expect(stdout).toBe(`${folder}\ncd '${folder}' && codex resume ${session}`);
    expect((await p.ok('report')).stdout).toContain('1.5k tokens in, 20 out');
  });
});
