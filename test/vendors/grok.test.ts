// Where Grok differs from the others.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { FULL, vendorProject } from './project.ts';

const NEXT = { next: { script: 'echo done' } };

test('its key is withheld unless the user allows it, since a lapsed login would fall back to it', async () => {
  const p = await vendorProject({ providers: { ...NEXT, grok: { unset_env: undefined } } });
  fs.rmSync(path.join(p.home, '.grok/config.toml'));
  const task = await p.work('grok,next');

  expect(p.story(task.taskId)).toEqual(['grok auth', 'next ok']);
  expect(await p.provider('grok')).toMatchObject({ state: 'down', withheld: ['XAI_API_KEY'] });
});

test('with no sandbox it edits but has no shell, and an edit outside ends its run', async () => {
  const p = await vendorProject({ namespaces: false, providers: NEXT });
  p.model.grok.script(
    { write: 'edit.txt', content: 'x\n' },
    { shell: 'echo x > shell.txt' },
    { write: path.join(p.root, 'outside.txt'), content: 'x\n' },
    { text: 'Done.' },
  );
  const task = await p.work('grok,next');

  expect(p.story(task.taskId)).toEqual(['grok error', 'next ok']);
  expect(task.attempts[0]).toMatchObject({ exitCode: 0, reason: expect.stringContaining('was refused') });
  expect(p.filesOn(task)).toEqual(['README.md', 'edit.txt']);
  expect(p.exists('../outside.txt')).toBe(false);
  expect(p.model.grok.requests[0].text).toContain('you have no shell');
});

test('with no sandbox it cannot edit through a link that leads outside, or in .git', async () => {
  const p = await vendorProject({ namespaces: false });
  p.write('../outside/kept.txt', 'kept\n');
  fs.symlinkSync(path.join(p.root, 'outside'), p.file('link [1]'));
  p.git('add', '--all');
  p.commit({ 'a.txt': 'a\n' });
  p.model.grok.script(
    { write: 'link [1]/kept.txt', content: 'x\n' },
    { write: '.git', content: 'x\n' },
    { write: 'edit.txt', content: 'x\n' },
    { text: 'Done.' },
  );
  const task = await p.work('grok');

  expect(p.story(task.taskId)).toEqual(['grok ok']);
  expect(p.read('../outside/kept.txt')).toBe('kept\n');
  expect(p.model.grok.requests.at(-1).text.match(/denied by permission policy/gi)).toHaveLength(2);
  expect(p.filesOn(task)).toContain('edit.txt');
});

test("the user's own sandbox profile gives it a shell in allow_dirs", async () => {
  const p = await vendorProject({
    providers: { grok: { env: { GROK_SANDBOX: 'mine' } } },
    settings: { allow_dirs: ['../notes'] },
  });
  const notes = path.join(p.root, 'notes');
  fs.mkdirSync(notes);
  p.write(path.join(p.home, '.grok/sandbox.toml'), `[profiles.mine]\nextends = "strict"\nread_write = ["${notes}"]\n`);
  p.model.grok.script({ shell: `touch ${notes}/shell.txt` }, { text: 'Done.' });
  await p.work('grok');
  expect(fs.readdirSync(notes)).toEqual(['shell.txt']);
});

async function finished() {
  const p = await vendorProject();
  p.model.grok.script({ write: 'a.txt', content: 'only the conversation holds these words\n' }, { text: 'Done.' });
  const { taskId } = await p.work('grok');
  const revise = async () => {
    await p.ok('revise', taskId, 'once more');
    await p.ok('run', '--wait');
    expect(p.model.grok.requests.at(-1).text).not.toContain('only the conversation holds these words');
    return p.story(taskId);
  };
  return { p, revise };
}

test('it is not asked for a conversation that is gone', async () => {
  const { p, revise } = await finished();
  fs.rmSync(path.join(p.home, '.grok/sessions'), { recursive: true });
  expect(await revise()).toEqual(['grok ok', 'grok ok']);
});

test('it starts afresh when its sandbox is no longer that of the conversation', async () => {
  const { p, revise } = await finished();
  await p.ok('stop');
  p.configure({ providers: { grok: { unset_env: [], network: true } } });
  expect(await revise()).toEqual(['grok ok', 'grok error', 'grok ok']);
});

test("a daemon started from Grok's shell passes on none of its marks", async () => {
  const p = await vendorProject({ providers: { grok: FULL, next: { script: 'env' } } });
  p.queue('t', { chain: 'next' });
  p.model.grok.script({ shell: 'env > ../parent.env; agents run --wait' }, { text: 'Done.' });
  await p.cli('grok', ['--always-approve', '-p', 'run the queue']);

  const marks = /^(GROK_AGENT|GROK_SESSION_ID|FORCE_COLOR)=/gm;
  expect(p.read('../parent.env').match(marks)).toHaveLength(3);
  expect((await p.reaches('t', 'complete')).result).not.toMatch(marks);
});
