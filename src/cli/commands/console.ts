import { once } from 'node:events';
import { type ConsoleOptions, serveConsole } from '../../console/server.ts';
import { print, printJson, tell, warn } from '../../terminal/print.ts';
import type { Call } from '../call.ts';
import { interruption } from '../interrupt.ts';

export async function openConsole({ dir, flags }: Call<ConsoleOptions>): Promise<void> {
  const { url, exposed, close } = await serveConsole(dir.root, flags);
  const interrupted = once(interruption(), 'abort');
  if (exposed)
    warn(
      'Other machines can reach this console, and it has no TLS, so the token crosses the network in the clear. Put a TLS proxy in front of it, or use an SSH tunnel in place of --host.',
    );
  if (flags.json) printJson({ url }, 0);
  else print(url);
  tell('Open that address, and keep it to yourself: it can start work as you. Ctrl-C ends the console.', 'dim');
  await interrupted;
  await close();
}
