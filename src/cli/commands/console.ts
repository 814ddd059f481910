import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import type * as Server from '../../console/server.ts';
import { InputError } from '../../state/errors.ts';
import { packageFile } from '../../state/places.ts';
import type { Call } from '../call.ts';
import { interruption } from '../interrupt.ts';
import { print, printJson, tell, warn } from '../terminal.ts';

export async function openConsole({ dir, flags }: Call<Server.ConsoleOptions>): Promise<void> {
  const { serveConsole }: typeof Server = await import(pathToFileURL(packageFile('dist', 'console.js')).href);
  const { url, exposed, close } = await serveConsole(dir.root, flags).catch((error: unknown) => {
    // The server is a bundle of its own, with its own copy of each class.
    throw error instanceof Error && error.name === 'InputError' ? new InputError(error.message) : error;
  });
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
