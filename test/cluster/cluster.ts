import { spawn } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { which } from '../../src/process/which.ts';
import { createProject, temporaryFolder, until } from '../support/project.ts';

export const PASSWORD = 'invented-redis-password';

async function freePort() {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** It keeps nothing on disk, so it comes back empty. */
async function startRedis() {
  const program = which('redis-server') ?? which('valkey-server');
  if (!program) throw new Error('These tests need redis-server or valkey-server on PATH.');
  const [port, cwd] = [await freePort(), temporaryFolder()];
  let child = null;
  const redis = {
    url: `redis://127.0.0.1:${port}`,
    async start() {
      child = spawn(program, ['--port', port, '--bind', '127.0.0.1', '--save', '', '--requirepass', PASSWORD], { cwd });
      let output = '';
      child.stdout.on('data', (data) => {
        output += data;
      });
      await until(() => output.includes('Ready to accept'));
    },
    async kill() {
      if (child.kill('SIGKILL')) await once(child, 'exit');
    },
  };
  onTestFinished(redis.kill);
  await redis.start();
  return redis;
}

/** A server, a bare repository and a coordinator. `addWorker` makes a machine with its own home and clone. */
export async function createCluster({ providers = {}, settings = {}, lease = '3s' } = {}) {
  const redis = await startRedis();
  const cluster = { url: redis.url, remote: 'origin', lease };
  const p = createProject({ git: true, providers, settings: { ...settings, cluster } });
  p.env.REDIS_PASSWORD = PASSWORD;
  const bare = path.join(p.root, 'remote.git');
  p.git('clone', '--quiet', '--bare', '.', bare);
  p.git('remote', 'add', 'origin', bare);

  function clone(own) {
    const w = createProject({ providers: own, settings: { cluster } });
    w.env.REDIS_PASSWORD = PASSWORD;
    w.git('clone', '--quiet', bare, '.');
    return w;
  }
  async function addWorker(name, own, slots = 1) {
    const w = clone(own);
    w.process = w.agents('worker', '--name', name, '--slots', String(slots));
    w.output = '';
    w.process.stderr.on('data', (data) => {
      w.output += data;
    });
    onTestFinished(async () => {
      w.process.kill('SIGCONT');
      w.process.kill('SIGTERM');
      await w.process;
    });
    await expect.poll(() => w.output).toContain('is ready');
    return w;
  }
  const story = (id) =>
    p
      .task(id)
      .attempts?.map(
        ({ provider, step, host, verdict, outcome }) =>
          `${provider ?? step}@${host ?? 'here'} ${verdict ?? outcome ?? 'running'}`,
      );
  const refs = () => p.git('ls-remote', bare, 'refs/nightq/*');
  return { p, redis, bare, clone, addWorker, story, refs };
}
