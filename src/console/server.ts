import { once } from 'node:events';
import http from 'node:http';
import net from 'node:net';
import os from 'node:os';
import { getRequestListener } from '@hono/node-server';
import { Hono } from 'hono';
import { grantAccess } from '../features/console-access.ts';
import { Directory } from '../state/directory.ts';
import { errorCode, InputError, messageOf, Refusal } from '../state/errors.ts';
import { LiveQueue } from '../views/live/live-queue.ts';
import { NoSuchTask } from '../views/live/task-detail.ts';
import { api } from './api.ts';
import { assets } from './assets.ts';
import { guard, isLoopback } from './guard.ts';

export interface ConsoleOptions {
  port?: string;
  host?: string;
  allowHost?: string[];
  revoke?: boolean;
}

export interface RunningConsole {
  /** With the token. */
  url: string;
  /** Whether other machines can reach it. */
  exposed: boolean;
  close(): Promise<void>;
}

const DEFAULT_PORT = 7420;

export async function serveConsole(root: string, options: ConsoleOptions): Promise<RunningConsole> {
  const { port, host = '127.0.0.1', allowHost = [] } = options;
  if (port !== undefined && !(/^\d+$/.test(port) && Number(port) < 65_536))
    throw new InputError(`--port needs a number up to 65535, not '${port}'. With 0, a free port is picked.`);
  // Node would take an empty one to mean every address.
  if (!host.trim()) throw new InputError('--host needs an address, as in --host 0.0.0.0');
  const dir = new Directory(root);
  const access = grantAccess(dir, options);
  const exposed = !isLoopback(host);
  const names = [host, ...allowHost, ...(exposed ? [os.hostname()] : [])].map((name) => name.toLowerCase());

  const live = await LiveQueue.open(dir);
  const app = new Hono()
    .use(guard(access, { names, anyAddress: exposed }))
    .route('/api', api(live))
    .route('/', assets())
    .notFound((c) => c.json({ error: 'No such route. They are listed in docs/console.md.' }, 404))
    .onError((error, c) => c.json({ error: messageOf(error) }, statusOf(error)));
  const server = http.createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  const close = async (): Promise<void> => {
    server.close();
    server.closeAllConnections();
    await live.close();
  };
  try {
    const bound = await listen(
      server,
      host,
      port === undefined ? [access.lastPort ?? DEFAULT_PORT, 0] : [Number(port)],
    );
    access.remember(bound);
    const name = ['0.0.0.0', '::'].includes(host) ? os.hostname() : net.isIPv6(host) ? `[${host}]` : host;
    return { url: `http://${name}:${bound}/?token=${encodeURIComponent(access.token)}`, exposed, close };
  } catch (error) {
    await close();
    throw error;
  }
}

const statusOf = (error: Error) =>
  error instanceof NoSuchTask ? 404 : error instanceof InputError ? 400 : error instanceof Refusal ? 409 : 500;

/** On the first of the ports that is free. */
async function listen(server: http.Server, host: string, [port, ...others]: number[]): Promise<number> {
  try {
    await once(server.listen(port, host), 'listening');
    return (server.address() as net.AddressInfo).port;
  } catch (error) {
    const code = errorCode(error);
    if (code !== 'EADDRINUSE' && code !== 'EACCES')
      throw new InputError(`Cannot listen on '${host}' (${code}). Give --host an address of this machine.`);
    if (others.length > 0) return listen(server, host, others);
    throw new Refusal(
      `Port ${port} is ${code === 'EACCES' ? 'not open to you' : 'in use'}. Choose another, or let --port 0 pick one.`,
    );
  }
}
