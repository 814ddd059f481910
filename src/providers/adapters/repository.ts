// What a checkout holds that a CLI cannot be told to ignore.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { isInside, MB } from '../../state/files.ts';
import type { RunSpec } from '../adapter.ts';
import { foldersDownTo } from './instruction-files.ts';

/** The first of `names` found from the top of the checkout down to the working folder, relative to the top. */
export function firstPresent(spec: Pick<RunSpec, 'top' | 'cwd'>, names: string[]): string | undefined {
  const files = foldersDownTo(spec).flatMap((folder) => names.map((name) => path.join(folder, name)));
  const found = files.find((file) => fs.existsSync(file));
  return found && path.relative(spec.top, found);
}

/** The tracked symbolic links under the working folder that lead out of the folders that may be written, or nowhere. */
export function outwardLinks({ cwd, extraDirs, env }: Pick<RunSpec, 'cwd' | 'extraDirs' | 'env'>): string[] {
  const { stdout } = spawnSync('git', ['-c', 'core.fsmonitor=false', 'ls-files', '--stage', '-z'], {
    cwd,
    env,
    encoding: 'utf8',
    maxBuffer: 256 * MB,
  });
  const roots = [cwd, ...extraDirs].map((folder) => fs.realpathSync(folder));
  return (stdout ?? '')
    .split('\0')
    .filter((entry) => entry.startsWith('120000 '))
    .map((entry) => path.join(cwd, entry.slice(entry.indexOf('\t') + 1)))
    .filter((link) => !fs.existsSync(link) || !roots.some((root) => isInside(root, fs.realpathSync(link))));
}
