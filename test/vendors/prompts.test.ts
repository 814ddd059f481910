// What goes to the model, and what comes back.
import path from 'node:path';
import { expect, test } from 'vitest';
import { USAGE } from '../support/model-api/server.ts';
import { VENDORS, vendorProject } from './project.ts';

const TAKEN_FOR_A_COMMAND = {
  claude: '/clear the cache',
  codex: '/new users',
  gemini: '/quit early on errors',
  grok: '/compact the table',
};
const MODELS = {
  claude: 'claude-haiku-4-5',
  codex: 'gpt-6.3-astra-mini',
  gemini: 'gemini-3.8-flash',
  grok: 'mock-mini',
};

test.each(VENDORS)('%s runs the model that the chain names, and its answer and tokens are kept', async (name) => {
  const p = await vendorProject({ git: false });
  p.model[name].script({ read: 'absent.txt' }, { text: 'I handled the 429: usage limit reached.' });
  const task = await p.work(`${name}:${MODELS[name]}`);

  expect(task).toMatchObject({ status: 'complete', result: 'I handled the 429: usage limit reached.' });
  expect(p.model[name].requests.map(({ model }) => model)).toEqual([MODELS[name], MODELS[name]]);
  expect(task.attempts[0].tokens).toEqual({
    input: 2 * USAGE.input,
    cached: 2 * USAGE.cached,
    output: 2 * USAGE.output,
  });
});

test.each(VENDORS)('a prompt that starts with / or - reaches %s as text', async (name) => {
  const p = await vendorProject();
  p.model[name].script({ text: 'Done.' });
  const prompts = [TAKEN_FOR_A_COMMAND[name], '--version should print the commit'];
  const ids = prompts.map((prompt, index) => p.queue(`t${index}`, { prompt, chain: name }));
  await p.ok('run', '--wait');

  expect(ids.map((id) => p.story(id))).toEqual([[`${name} ok`], [`${name} ok`]]);
  for (const prompt of prompts) expect(p.model[name].requests.some(({ text }) => text.includes(prompt))).toBe(true);
});

test.each(VENDORS)('an @path in quoted material pulls no file into %s', async (name) => {
  const p = await vendorProject({ providers: { first: { script: 'cat "$TEST_ROOT/answer"' } } });
  const secret = path.join(p.root, 'private.txt');
  p.write(secret, 'words from outside\n');
  p.commit({ 'inside.txt': 'words from inside\n' });
  p.write(
    '../answer',
    `See @inside.txt and @${secret} and @"inside.txt" and \\@inside.txt and \\\\@inside.txt and @ inside.txt too.`,
  );
  p.model[name].script({ text: 'Done.' });
  const task = await p.work(name, { flags: ['--after', p.queue('parent', { chain: 'first' })] });

  expect(task.status).toBe('complete');
  const [{ text }] = p.model[name].requests;
  expect(text).toContain('@inside.txt and');
  expect(text).not.toMatch(/words from (in|out)side/);
});

test.each(['claude', 'gemini'])(
  'run by hand, %s does take a prompt for a command, and inline an @path',
  async (name) => {
    const p = await vendorProject();
    p.commit({ 'inside.txt': 'words from inside\n' });
    p.model[name].script({ text: 'Done.' });
    const args = name === 'claude' ? ['-p'] : ['--skip-trust', '--model', MODELS.gemini];
    await p.cli(name, args, { input: TAKEN_FOR_A_COMMAND[name] });
    expect(p.model[name].requests).toEqual([]);

    await p.cli(name, args, { input: 'See @inside.txt too.' });
    expect(p.model[name].requests[0].text).toContain('words from inside');
  },
);

test('a long prompt reaches Grok whole', async () => {
  const p = await vendorProject();
  const prompt = Array.from({ length: 30_000 }, (_, index) => `line ${index}`).join('\n');
  p.model.grok.script({ text: 'Done.' });
  p.queue('t', { prompt, chain: 'grok' });
  await p.ok('run', '--wait');

  expect(p.story('t')).toEqual(['grok ok']);
  expect(p.model.grok.requests[0].text.includes(prompt)).toBe(true);
});

test('a prompt that Gemini finds too large to send goes to the next provider', async () => {
  const p = await vendorProject({ providers: { next: { script: 'echo done' } } });
  // Its window is about a million tokens of four characters, which is more than a prompt alone may hold.
  p.queue('t', { prompt: 'x'.repeat(3_990_000), chain: 'gemini,next' });
  p.write('agents/coder-agent.toml', `instructions = "${'y'.repeat(400_000)}"\n`);
  await p.ok('run', '--wait');

  expect(p.story('t')).toEqual(['gemini context', 'next ok']);
  expect(p.model.gemini.requests).toEqual([]);
});
