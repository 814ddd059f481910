import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startConsole } from '../support/console.ts';
import { createProject } from '../support/project.ts';

/** Unlike fetch, this lets a test choose Host. */
const statusOf = ({ port }, route, headers = {}, method = 'GET') =>
  new Promise((resolve, reject) => {
    const request = http.request(
      { host: '127.0.0.1', port, path: route, headers, method, agent: false },
      (response) => {
        resolve(response.statusCode);
        response.destroy();
      },
    );
    request.on('error', reject).end();
  });

const bearer = (token) => ({ Authorization: `Bearer ${token}` });

test('every request needs the token, and the cookie opens the page but no data', async () => {
  const p = createProject();
  const c = await startConsole(p);
  expect(c.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[0-9a-f]{48}$/);
  for (const route of ['/', '/page.js', '/page.css', '/icon.svg', '/api/tasks', '/api/events']) {
    expect(await statusOf(c, route), route).toBe(401);
    expect(await statusOf(c, `${route}?token=wrong`, bearer('wrong')), route).toBe(401);
    expect(await statusOf(c, route, bearer(c.token)), route).toBe(200);
  }
  expect(await statusOf(c, '/api/run', {}, 'POST')).toBe(401);

  const page = await fetch(c.url);
  expect(page.headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/);
  const [Cookie] = page.headers.get('set-cookie').split(';');
  expect(Cookie).not.toContain(c.token);
  expect(await statusOf(c, '/page.js', { Cookie })).toBe(200);
  for (const route of ['/api/tasks', '/%61pi/tasks']) expect(await statusOf(c, route, { Cookie })).toBe(401);
  expect(await statusOf(c, '/api/tasks', bearer(Cookie.split('=')[1]))).toBe(401);
  expect(p.exists('agents')).toBe(false);
});

test('another host name or origin is refused, even with the token', async () => {
  const c = await startConsole(createProject(), { args: ['console', '--port', '0', '--allow-host', 'proxy.test'] });
  const withHeaders = (headers) => statusOf(c, '/api/tasks', { ...bearer(c.token), ...headers });
  for (const Host of ['other.test', `localhost.other.test:${c.port}`]) expect(await withHeaders({ Host })).toBe(403);
  for (const Origin of ['http://other.test', 'null', 'http://127.0.0.1:1'])
    expect(await withHeaders({ Origin })).toBe(403);
  expect(await withHeaders({ Origin: c.origin })).toBe(200);
  expect(await withHeaders({ Host: `localhost:${c.port}` })).toBe(200);
  expect(await withHeaders({ Host: 'proxy.test', Origin: 'https://proxy.test' })).toBe(200);
});

test('a restart keeps the port and accepts earlier tokens, stores none, and can revoke them', async () => {
  const p = createProject();
  const first = await startConsole(p);
  expect((await first.stop()).exitCode).toBe(0);
  const second = await startConsole(p, { args: ['console'] });
  expect(second.port).toBe(first.port);
  expect(await statusOf(second, '/api/tasks', bearer(first.token))).toBe(200);
  const folder = path.join(p.home, '.local/state/nightq/consoles');
  const stored = p.read(path.join(folder, fs.readdirSync(folder)[0]));
  expect(stored).not.toMatch(new RegExp(`${first.token}|${second.token}`));
  expect(await statusOf(second, '/api/tasks', bearer(JSON.parse(stored).grants[0].token))).toBe(401);
  await second.stop();
  const third = await startConsole(p, { args: ['console', '--revoke'] });
  expect(await statusOf(third, '/api/tasks', bearer(first.token))).toBe(401);
});

test("the user's own token is used, and does not reach an attempt", async () => {
  const p = createProject({ providers: { a: 'echo "token: $AGENTS_CONSOLE_TOKEN."' } });
  const c = await startConsole(p, { env: { AGENTS_CONSOLE_TOKEN: 'my+own/token' } });
  expect(c.token).toBe('my+own/token');
  const { taskId } = (await c.api('tasks', { prompt: 'look' })).body;
  await c.api('run', {});
  expect((await p.reaches(taskId, 'complete')).result).toBe('token: .');
});

test('a console is refused inside an attempt, with or without its variables', async () => {
  const script = 'agents console --port 0 2>&1; (unset AGENTS_TASK_ID; agents console --port 0 2>&1); true';
  const p = createProject({ providers: { a: script } });
  const id = await p.start('try', '--wait');
  expect(p.task(id).result.match(/refused from inside a task/g)).toHaveLength(2);
});

test('bad flags and a taken port say what to do', async () => {
  const p = createProject();
  const { port } = await startConsole(p);
  const said = (exitCode, text) => ({ exitCode, stderr: expect.stringContaining(text) });
  expect(await p.agents('console', '--port', port)).toMatchObject(said(1, 'in use. Choose another'));
  expect(await p.agents('console', '--port', 'http')).toMatchObject(said(2, '--port needs a number'));
  expect(await p.agents('console', '--host', '')).toMatchObject(said(2, '--host needs an address'));
});
