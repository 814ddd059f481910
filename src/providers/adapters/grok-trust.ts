// Grok has no way to distrust a folder for one run, and a worktree inherits the trust of its repository.
import { spawnSync } from 'node:child_process';
import { which } from '../../process/which.ts';
import { SECOND } from '../../text/time.ts';
import type { RunSpec } from '../adapter.ts';
import { Json } from '../json.ts';

/** In a trusted folder, each of these can start a program or widen a permission. */
export const TRUSTED_FILES = [
  '.envrc',
  '.mcp.json',
  ...['config.toml', 'hooks', 'lsp.json', 'plugins', 'agents'].map((name) => `.grok/${name}`),
  ...['settings.json', 'settings.local.json', 'plugins'].map((name) => `.claude/${name}`),
  ...['hooks.json', 'mcp.json'].map((name) => `.cursor/${name}`),
];

/** Grok's own answer, which starts nothing. No answer counts as yes. */
export function isTrusted({ cwd, env }: Pick<RunSpec, 'cwd' | 'env'>): boolean {
  const { stdout } = spawnSync(which('grok', env.PATH) ?? 'grok', ['--no-auto-update', 'inspect', '--json'], {
    cwd,
    env: { ...env, GROK_FOLDER_TRUST: '1' },
    stdio: ['ignore', 'pipe', 'ignore'],
    encoding: 'utf8',
    timeout: 10 * SECOND,
  });
  return Json.parse(stdout ?? '')?.get('projectTrusted').value !== false;
}
