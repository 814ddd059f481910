import { setupGemini, setupService } from '../../features/setup/install.ts';
import { registerServer } from '../../features/setup/register.ts';
import { indent, print, printJson } from '../../terminal/print.ts';
import type { Call } from '../call.ts';

export function gemini({ flags }: Call): void {
  const result = setupGemini();
  if (flags.json) {
    printJson(result);
    return;
  }
  print(`Installed /agents:start, /agents:run, /agents:status and /agents:type:\n${indent(result.files.join('\n'))}`);
  for (const backup of result.kept) print(`The version that was there is kept as ${backup}`);
  print(
    `\nIn a terminal, Gemini asks before it runs them. For headless use (gemini -p), save this as\n${result.policyFile}:\n`,
  );
  print(result.rule);
  print('With that rule, the model too can run these four commands without asking.');
}

async function register(vendor: 'claude' | 'codex', { flags }: Call): Promise<void> {
  const command = await registerServer(vendor);
  if (flags.json) printJson({ command });
  else
    print(
      `In its next session, ${vendor} has nightq's tools for whichever project it runs in. This was done with:\n${indent(command)}`,
    );
}

export const claude = (call: Call): Promise<void> => register('claude', call);
export const codex = (call: Call): Promise<void> => register('codex', call);

export function service({ dir, flags }: Call): void {
  const result = setupService(dir);
  if (flags.json) {
    printJson(result);
    return;
  }
  print(`Wrote ${result.file}\n\nTo start it:\n${indent(['agents stop', ...result.enable].join('\n'))}\n`);
  print(
    'It has your present PATH and no API keys. While it runs the queue is open, so a task begins as soon as it is queued.',
  );
}
