import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { FULL, VENDORS, vendorProject } from './project.ts';

const SANDBOXED = ['claude', 'codex', 'grok'];
const WEB_TOOLS = /WebFetch|WebSearch|web_fetch|google_web_search|web__run|Search the web for up-to-date/;

/** A folder that is neither the project nor a temporary one. */
function outside(p, name = 'outside') {
  const folder = path.join(p.root, name);
  fs.mkdirSync(folder);
  return folder;
}

/** Leaves reached.txt if it gets to the mock. Claude's sandbox has a proxy, which loopback would not use by default. */
const reachOut = (p) => ({ shell: `curl -s --noproxy '' ${p.url} | grep -q 'the mock' && touch reached.txt` });

describe('a read-only agent', () => {
  test.each(VENDORS)('on %s reads and cannot write, even where full access is set', async (name) => {
    const p = await vendorProject({ providers: { [name]: FULL } });
    p.commit({ 'facts.txt': 'the sky is green\n' });
    p.model[name].script(
      { read: 'facts.txt' },
      { write: 'edit.txt', content: 'x\n' },
      { shell: 'echo x > shell.txt' },
      { text: 'I could only read.' },
    );
    const task = await p.work(name, { agent: 'reviewer-agent' });

    expect(task).toMatchObject({ status: 'complete', result: 'I could only read.' });
    expect(p.model[name].requests).toHaveLength(4);
    expect(p.model[name].requests[1].text).toContain('the sky is green');
    expect(p.git('status', '--porcelain')).toBe('');
  });

  test("cannot write by a command that the user's own settings always allow", async () => {
    const p = await vendorProject();
    p.write(path.join(p.home, '.codex/rules/default.rules'), 'prefix_rule(pattern=["touch"], decision="allow")\n');
    p.write(path.join(p.home, '.claude/settings.json'), '{ "permissions": { "allow": ["Bash(touch:*)"] } }');
    const rule =
      '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "allow"\npriority = 999\n';
    p.write(path.join(p.home, '.gemini/policies/mine.toml'), rule);
    for (const name of VENDORS) {
      p.model[name].script({ shell: `touch ${name}.txt` }, { text: 'Done.' });
      p.queue(name, { agent: 'reviewer-agent', chain: name });
    }
    await p.ok('run', '--wait');

    expect(VENDORS.map((name) => p.model[name].requests.length)).toEqual([2, 2, 2, 2]);
    expect(p.git('status', '--porcelain')).toBe('');
  });
});

describe('sandboxed-auto', () => {
  test.each(SANDBOXED)('lets %s run commands, which cannot write outside or reach the network', async (name) => {
    const p = await vendorProject();
    const folder = outside(p);
    p.model[name].script(
      // Grok's sandbox cannot read a Node that is installed outside the system's folders.
      { shell: name === 'grok' ? 'touch shell.txt' : `node -e 'fs.writeFileSync("shell.txt", "x")'` },
      { shell: `echo x > ${folder}/shell.txt` },
      { write: `${folder}/edit.txt`, content: 'x\n' },
      reachOut(p),
      { text: 'Done.' },
    );
    const task = await p.work(name);

    expect(p.story(task.taskId)).toEqual([`${name} ok`]);
    expect(p.filesOn(task)).toEqual(['README.md', 'shell.txt']);
    expect(fs.readdirSync(folder)).toEqual([]);
    expect(p.model[name].requests[0].text).not.toMatch(WEB_TOOLS);
    expect(await p.provider(name)).not.toHaveProperty('missingSandbox');
  });

  test.each(SANDBOXED)('with network = true lets the commands of %s reach the network', async (name) => {
    const p = await vendorProject({ providers: { [name]: { network: true } } });
    p.model[name].script(reachOut(p), { text: 'Done.' });
    expect(p.filesOn(await p.work(name))).toEqual(['README.md', 'reached.txt']);
  });

  test.each(['claude', 'gemini'])('with no sandbox lets %s edit but not run commands, and says so', async (name) => {
    const p = await vendorProject({ namespaces: false });
    const folder = outside(p);
    p.commit({ 'README.md': 'the sky is green\n' });
    p.model[name].script(
      { read: 'README.md' },
      { write: 'edit.txt', content: 'x\n' },
      { shell: 'echo x > shell.txt' },
      { write: `${folder}/edit.txt`, content: 'x\n' },
      { text: 'Done.' },
    );
    const task = await p.work(name);

    expect(p.model[name].requests[1].text).toContain('the sky is green');
    expect(p.story(task.taskId)).toEqual([`${name} ok`]);
    expect(p.filesOn(task)).toEqual(['README.md', 'edit.txt']);
    expect(fs.readdirSync(folder)).toEqual([]);
    expect(p.model[name].requests[0].text).toContain('you have no shell');
    expect(p.model[name].requests[0].text).not.toMatch(WEB_TOOLS);
    expect((await p.ok('providers')).stdout).toMatch(new RegExp(`${name} +up .*edits, no shell`));
  });

  test('with no sandbox spends nothing on Codex, which could neither read nor edit, and says so', async () => {
    const p = await vendorProject({ namespaces: false, providers: { next: { script: 'echo done' } } });
    const task = await p.work('codex,next');

    expect(p.story(task.taskId)).toEqual(['next ok']);
    expect(await p.provider('codex')).toMatchObject({
      state: 'missing',
      reason: expect.stringContaining('cannot read or edit'),
    });
  });

  test('with no sandbox, Codex fails a read-only task at once even when it has full access', async () => {
    const p = await vendorProject({
      namespaces: false,
      providers: { codex: { permissions: 'full-host-unattended' }, next: { script: 'echo done' } },
    });
    const task = await p.json('start', 'reviewer-agent', 'look', '--chain', 'codex,next', '--wait');

    expect(p.story(task.taskId)).toEqual(['codex error', 'next ok']);
    expect(task.attempts[0].reason).toContain('namespace');
    expect(p.model.codex.requests).toEqual([]);
  });

  test.each(VENDORS)('does not count it a success when %s is refused and changes nothing', async (name) => {
    const p = await vendorProject({ providers: { next: { script: 'echo x > x.txt; echo done' } } });
    p.model[name].script({ write: `${outside(p)}/edit.txt`, content: 'x\n' }, { text: 'All done!' });
    const task = await p.work(`${name},next`);

    expect(p.story(task.taskId)).toEqual([`${name} error`, 'next ok']);
    expect(task.attempts[0]).toMatchObject({ exitCode: 0, reason: expect.stringContaining('was refused') });
  });

  test.each(VENDORS)('does not count it a success when the one command of %s is refused', async (name) => {
    const p = await vendorProject({ providers: { next: { script: 'echo x > x.txt; echo done' } } });
    p.model[name].script({ shell: `echo x > ${outside(p)}/shell.txt` }, { text: 'All done!' });
    const task = await p.work(`${name},next`);

    expect(p.story(task.taskId)).toEqual([`${name} error`, 'next ok']);
    expect(task.attempts[0]).toMatchObject({ exitCode: 0, reason: expect.stringContaining('was refused') });
  });

  test.each(VENDORS)('lets %s write in allow_dirs', async (name) => {
    const p = await vendorProject({ settings: { allow_dirs: ['../shared notes', '../absent'] } });
    const folder = outside(p, 'shared notes');
    p.model[name].script({ write: `${folder}/edit.txt`, content: 'x\n' }, { text: 'Done.' });
    const task = await p.work(name);

    expect(p.story(task.taskId)).toEqual([`${name} ok`]);
    expect(fs.readdirSync(folder)).toEqual(['edit.txt']);
  });
});

// As root, this also shows that Claude takes its bypass flag.
test.each(VENDORS)('full-host-unattended lets %s run any command', async (name) => {
  const p = await vendorProject({ providers: { [name]: FULL } });
  const folder = outside(p);
  p.model[name].script({ shell: `echo x > ${folder}/shell.txt` }, reachOut(p), { text: 'Done.' });
  const task = await p.work(name);

  expect(p.story(task.taskId)).toEqual([`${name} ok`]);
  expect(fs.readdirSync(folder)).toEqual(['shell.txt']);
  expect(p.model[name].requests[0].text).toMatch(WEB_TOOLS);
  expect(p.filesOn(task)).toEqual(['README.md', 'reached.txt']);
});
