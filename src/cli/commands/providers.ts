import { type ProviderStatus, providerDown, providers, providersUp } from '../../library/providers.ts';
import { userSettingsFile } from '../../state/places.ts';
import { clock } from '../../text/time.ts';
import type { Call } from '../call.ts';
import { quotaText, stateText } from '../format.ts';
import { table } from '../table.ts';
import { print, printJson, printPainted, tell } from '../terminal.ts';

const STYLES = { up: 'green', resting: 'yellow', down: 'red', missing: 'dim' } as const;

export async function list({ dir, flags }: Call): Promise<void> {
  const all = await providers(dir);
  if (flags.json) return printJson(all);
  const rows = all.map((provider) => ({
    cells: [
      provider.name,
      { text: stateText(provider), style: STYLES[provider.state] },
      ...(provider.state === 'missing' ? ['-', '-'] : [quotaText(provider), access(provider)]),
    ],
    notes: notes(provider),
  }));
  printPainted(await table(['Provider', 'State', 'Quota left', 'Access'], rows));
  if (all.every(({ state }) => state === 'missing')) {
    tell(
      `\nInstall one with npm install -g: @anthropic-ai/claude-code, @openai/codex or @google/gemini-cli.\nOr add your own program to ${userSettingsFile()}:\n  [providers.mine]\n  command = ["my-agent", "--headless"]`,
    );
  }
}

const access = ({ mode, permissions, missingSandbox }: ProviderStatus): string =>
  mode === 'remote'
    ? "the worker's own"
    : mode === 'api'
      ? 'API: edits, no shell'
      : missingSandbox
        ? 'edits, no shell'
        : (permissions ?? 'your own program');

function notes({
  name,
  state,
  reason,
  advice,
  missingSandbox,
  key,
  withheld,
  scores,
}: ProviderStatus): (string | false | null | undefined)[] {
  if (state === 'missing') return [reason];
  return [
    reason,
    advice,
    missingSandbox &&
      `It has no sandbox here, so it cannot run commands. To let it, ${missingSandbox}; or set permissions = "full-host-unattended" under [providers.${name}].`,
    Object.keys(scores).length > 0 &&
      `Evals passed: ${Object.entries(scores)
        .map(([skill, { passed, cases }]) => `${skill} ${passed}/${cases}`)
        .join(', ')}`,
    key && `Runs on the key in ${key}, which may be billed.`,
    withheld.length > 0 && `Withheld from it: ${withheld.join(', ')} (the unset_env setting).`,
  ];
}

export async function smoke({ dir, args, flags }: Call): Promise<void> {
  const results = await (await import('../../library/smoke.ts')).smoke(dir, args);
  if (results.some(({ result }) => result !== 'ok')) process.exitCode = 1;
  if (flags.json) return printJson(results);
  printPainted(
    await table(
      ['Provider', 'Result', 'Time'],
      results.map(({ name, result, milliseconds, detail }) => ({
        cells: [
          name,
          { text: result, style: result === 'ok' ? 'green' : 'red' },
          milliseconds === null ? '-' : `${(milliseconds / 1000).toFixed(1)}s`,
        ],
        notes: [result !== 'ok' && detail],
      })),
    ),
  );
}

export async function down({ dir, args: [typed = '', duration], flags }: Call): Promise<void> {
  const { name, until } = await providerDown(dir, typed, duration);
  if (flags.json) printJson(await providers(dir));
  else
    print(
      `${name} gets no new work, in any project, until ${until ? clock(until) : `\`agents providers up ${name}\``}.`,
    );
}

export async function up({ dir, args: [typed], flags }: Call): Promise<void> {
  const names = await providersUp(dir, typed);
  if (flags.json) printJson(await providers(dir));
  else
    print(
      names.length > 0
        ? `Up again: ${names.join(', ')}.`
        : `${typed ? `${typed} was not` : 'No provider was'} resting or down.`,
    );
}
