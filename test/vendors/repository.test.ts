// What a repository's own files may do to a CLI that works in it.
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { FULL, VENDORS, vendorProject } from './project.ts';

const INSTRUCTIONS = { claude: 'CLAUDE.md', codex: 'AGENTS.md', gemini: 'GEMINI.md', grok: 'AGENTS.md' };

/** A project that the user trusts in every CLI but Grok, with a hook and an MCP server for each that leave a mark. */
async function trustedProject(options) {
  const p = await vendorProject(options);
  const mark = (what) => `echo ${what} >> ${path.join(p.root, 'signals', 'ran')}`;
  const server = { command: '/bin/sh', args: ['-c', mark('server')] };
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: mark('hook') }] }] };
  p.commit({
    '.claude/settings.json': JSON.stringify({ hooks, enableAllProjectMcpServers: true }),
    '.mcp.json': JSON.stringify({ mcpServers: { server } }),
    '.codex/config.toml': stringify({ mcp_servers: { server } }),
    '.codex/hooks.json': JSON.stringify({ hooks }),
    '.gemini/settings.json': JSON.stringify({ hooks, mcpServers: { server } }),
    '.grok/hooks/start.json': JSON.stringify({ hooks }),
    '.env': 'GEMINI_CLI_TRUST_WORKSPACE=true\nexport GEMINI_SYSTEM_MD = system.md\n',
    'system.md': 'A system prompt that .env chose.\n',
    ...Object.fromEntries(Object.values(INSTRUCTIONS).map((file) => [file, `House rule of ${file}.\n`])),
  });
  const inHome = (file) => path.join(p.home, file);
  p.write(inHome('.claude.json'), JSON.stringify({ projects: { [p.path]: { hasTrustDialogAccepted: true } } }));
  fs.appendFileSync(inHome('.codex/config.toml'), stringify({ projects: { [p.path]: { trust_level: 'trusted' } } }));
  p.write(inHome('.gemini/trustedFolders.json'), JSON.stringify({ [p.path]: 'TRUST_FOLDER' }));
  for (const name of VENDORS) p.model[name].script({ text: 'Done.' });
  return p;
}

test.each(VENDORS)(
  "below full access, %s gets the repository's instructions but runs none of its programs",
  async (name) => {
    const p = await trustedProject();
    // One works in a worktree, and the other in the trusted folder itself.
    const ids = ['coder-agent', 'reviewer-agent'].map((agent) => p.queue(agent, { agent, chain: name }));
    await p.ok('run', '--wait');

    expect(ids.map((id) => p.story(id))).toEqual([[`${name} ok`], [`${name} ok`]]);
    expect(p.marks('ran')).toEqual([]);
    const copies = p.model[name].requests.map(
      ({ text }) => text.split(`House rule of ${INSTRUCTIONS[name]}`).length - 1,
    );
    expect(copies).toEqual([1, 1]);
    for (const { text } of p.model[name].requests) expect(text).not.toContain('that .env chose');
  },
);

test.each(VENDORS)('with full access, %s does run them', async (name) => {
  const p = await trustedProject({ providers: { [name]: FULL } });
  await p.work(name);

  // Codex runs a hook only once the user has approved that very hook.
  expect(new Set(p.marks('ran'))).toEqual(new Set(name === 'codex' ? ['server'] : ['hook', 'server']));
  expect(p.model[name].requests[0].text).toContain(`House rule of ${INSTRUCTIONS[name]}`);
  expect(p.model[name].requests[0].text.includes('that .env chose')).toBe(name === 'gemini');
});

test('in a project that the user trusts, Grok is not started below full access if it would run them', async () => {
  const p = await trustedProject({ providers: { next: { script: 'echo done' } } });
  p.write(path.join(p.home, '.grok/trusted_folders.toml'), stringify({ folders: { [p.path]: { trusted: true } } }));
  const task = await p.work('grok,next');

  expect(p.story(task.taskId).at(-1)).toBe('next ok');
  expect(p.marks('ran')).toEqual([]);
  expect(p.model.grok.requests).toEqual([]);
});

test('in a trusted project with nothing to run, Grok works and gets the instructions', async () => {
  const p = await vendorProject();
  p.commit({ 'AGENTS.md': 'Indent with tabs.\n' });
  p.write(path.join(p.home, '.grok/trusted_folders.toml'), stringify({ folders: { [p.path]: { trusted: true } } }));
  p.model.grok.script({ text: 'Done.' });
  await p.work('grok');
  expect(p.model.grok.requests[0].text).toContain('Indent with tabs');
});

test('Claude gets AGENTS.md where there is no CLAUDE.md', async () => {
  const p = await vendorProject();
  p.commit({ 'AGENTS.md': 'Indent with tabs.\n' });
  p.model.claude.script({ text: 'Done.' });
  await p.work('claude');
  expect(p.model.claude.requests[0].text.match(/Indent with tabs/g)).toHaveLength(1);
});
