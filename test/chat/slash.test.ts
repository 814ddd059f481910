import { once } from 'node:events';
import http from 'node:http';
import { parse } from 'smol-toml';
import { expect, onTestFinished, test } from 'vitest';
import { filesOn, goalProject } from '../support/goal.ts';
import { createProject } from '../support/project.ts';

const chat = (p, ...lines) => p.ok('chat', { input: lines.join('\n') });

test('a bad command gets its usage, and the chat goes on until /quit', async () => {
  const p = createProject({ providers: { a: 'mark turn; echo fine' } });
  const bad = ['/hlep', '/service down a', '/service down a soon', '/modes set a root', '/kb', '/task a b'];
  const { stdout, stderr } = await chat(p, ...bad, '/etc/hosts is what?', '/quit', 'too late');
  expect(stderr).toMatch(/Did you mean '\/help'.*Usage: \/service status.*Usage: \/service down.*The modes are/s);
  expect(stderr).toMatch(/Usage: \/kb <query>\nUsage: \/task/);
  expect(stdout).toContain('fine');
  expect(p.marks('turn')).toHaveLength(1);
});

test('/service shares its state with agents providers, and /smoke tries each', async () => {
  const p = createProject({ providers: { a: 'echo OK', b: 'echo OK' } });
  const states = async () => (await p.json('providers')).filter(({ mode }) => mode === 'command');
  await chat(p, '/service down a 30', '/service down b manual');
  const [a, b] = await states();
  expect(Math.round((Date.parse(a.until) - Date.now()) / 600_000)).toBe(3);
  expect(b).toMatchObject({ state: 'down', until: null });
  expect((await chat(p, '/service up a', '/service status')).stdout).toMatch(/^a +up.*^b +down/ms);
  expect((await chat(p, '/service recover', '/smoke')).stdout).toMatch(/^a +ok.*^b +ok/ms);
});

test('/modes and /allow-dir save what they change, and refuse what cannot work', async () => {
  const p = createProject();
  p.write('../my docs/file', '');
  p.write(p.userSettings, '[providers.claude]\nmode = "api"\napi_key_env = "ANTHROPIC_API_KEY" # work\n');
  const { stdout, stderr } = await chat(
    p,
    '/permissions set codex full-host-unattended',
    '/modes set claude cli',
    '/modes set grok api',
    '/allow-dir add ../my docs',
    '/allow-dir add ~',
    '/allow-dir add nowhere',
    '/allow-dir rm ~',
    '/modes',
  );
  expect(stderr).toMatch(/any command as you.*grok cannot switch.*There is no folder/s);
  expect(stdout).toMatch(/^codex +cli +full-host-unattended/m);
  expect(p.read(p.userSettings)).toContain('# work');
  expect(parse(p.read(p.userSettings))).toEqual({
    allow_dirs: [`${p.root}/my docs`],
    providers: { claude: { mode: 'cli' }, codex: { permissions: 'full-host-unattended' } },
  });
});

test('/task creates and lists contexts, and /run runs TASK.md as a goal', async () => {
  const p = goalProject({ one: 'echo 1 > one.txt' });
  const { stdout, stderr } = await chat(p, '/task csv', '/run', '/task list');
  expect(stdout).toMatch(/Created.* {2}default \(0 turns\)\n\* csv/s);
  expect(stderr).toContain('agents/contexts/csv/TASK.md');
  p.write('agents/contexts/csv/TASK.md', 'Add CSV export.');
  p.write('agents/contexts/csv/GUARDRAILS.md', 'No new package.');
  const run = await p.ok('chat', '--task', 'csv', '--prompt', '/run');
  const goal = p.task(run.stdout.match(/agents merge (\S+)/)[1]);
  expect(goal.prompt).toMatch(/^Add CSV export.*No new package/s);
  expect(filesOn(p, goal.branch)).toContain('one.txt');
  expect(p.git('status', '--porcelain')).toBe('');
});

test('/kb shows hits or the real error, and turns get one warning between them', async () => {
  const server = http.createServer(({ url }, response) => {
    if (url.includes('q=csv+rules')) response.end('{"results":[{"title":"CSV","snippet":"Quote <mark>it</mark>"}]}');
    else response.writeHead(403).end('{"error":"Invalid API key"}');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const p = createProject({ providers: { a: 'echo fine' }, settings: { kb: { port: server.address().port } } });
  const { stdout, stderr } = await chat(p, '/kb csv rules', 'one', 'two', '/kb other');
  expect(stdout).toMatch(/^CSV\n {2}Quote it\n.*fine.*fine$/s);
  expect(stderr).toMatch(/^Warning: .*goes on without it\.\nThe knowledge base .*Invalid API key.*$/);
});
