import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Runs `agents console`, or another command that prints its URL, until the test ends or `stop` is called. */
export async function startConsole(p, { args = ['console', '--port', '0'], env = {} } = {}) {
  const child = p.agents(...args, { env, forceKillAfterDelay: 60_000 });
  const stop = () => {
    child.kill();
    return child;
  };
  onTestFinished(async () => void (await stop()));
  const printed = await Promise.race([once(child.stdout, 'data'), child]);
  if (!Array.isArray(printed)) throw new Error(`The console did not start: ${printed.all}`);
  const url = String(printed[0]).trim();
  const { origin, port, searchParams } = new URL(url);
  const token = searchParams.get('token');
  /** With a `body`, it is a POST. */
  const api = async (route, body?) => {
    const response = await fetch(`${origin}/api/${route}`, {
      headers: { Authorization: `Bearer ${token}` },
      ...(body !== undefined && { method: 'POST', body: typeof body === 'string' ? body : JSON.stringify(body) }),
    });
    return { status: response.status, body: await response.json() };
  };
  return { url, origin, port, token, stop, api, get: async (route) => (await api(route)).body };
}
