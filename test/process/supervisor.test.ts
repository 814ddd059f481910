import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { supervise } from '../../src/process/supervisor.ts';
import { temporaryFolder, until } from '../support/project.ts';

async function start(...argv) {
  const cwd = path.join(temporaryFolder(), `it's $(a) "folder"`);
  fs.mkdirSync(cwd);
  const files = {
    done: path.join(cwd, 'done'),
    stdin: '/dev/null',
    stdout: path.join(cwd, 'out'),
    stderr: path.join(cwd, 'err'),
  };
  let exited = false;
  const supervisor = await supervise({ argv, cwd, env: { PATH: process.env.PATH }, attempt: 4, files }, () => {
    exited = true;
  });
  const read = (name) => (fs.existsSync(files[name]) ? fs.readFileSync(files[name], 'utf8') : '');
  return { ...supervisor, cwd, read, exit: () => until(() => exited) };
}

test('without the go-ahead it runs nothing and writes nothing', async () => {
  const supervisor = await start('touch', 'ran');
  supervisor.abandon();
  await supervisor.exit();
  expect(fs.readdirSync(supervisor.cwd)).toEqual([]);
});

test('it records the attempt and exit code, and passes arguments as they are', async () => {
  const supervisor = await start('sh', '-c', 'printf %s "$1"; echo oops >&2; exit 7', 'sh', '$(touch x) `y` "z" *');
  supervisor.go();
  await supervisor.exit();
  expect(JSON.parse(supervisor.read('done'))).toEqual({ attempt: 4, exitCode: 7 });
  expect([supervisor.read('stdout'), supervisor.read('stderr')]).toEqual(['$(touch x) `y` "z" *', 'oops\n']);
});

test("it survives a signal to its group, and keeps the shell's remarks out of the log", async () => {
  const supervisor = await start('sh', '-c', 'echo ready; exec sleep 600');
  supervisor.go();
  await until(() => supervisor.read('stdout'));
  process.kill(-supervisor.identity.pid, 'SIGTERM');
  await supervisor.exit();
  expect(JSON.parse(supervisor.read('done')).exitCode).toBe(143);
  expect(supervisor.read('stderr')).toBe('');
});
