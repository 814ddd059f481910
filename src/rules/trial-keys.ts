// What a trial's result depends on, besides its tree.

import path from 'node:path';
import type { Settings } from '../config/settings.ts';
import type { Directory } from '../state/directory.ts';
import { listFolder, signature } from '../state/files.ts';
import { digestOf } from '../text/digest.ts';
import type { GateSettings } from './gate-source.ts';

/** A copied folder counts by what is directly in it, since it may be a whole environment. */
export function settingsKey({ project }: Directory, gates: Partial<GateSettings>, settings: Settings): string {
  const copied = (gates.copy ?? []).map((name) => {
    const file = path.join(project, name);
    return [
      name,
      signature(file),
      ...listFolder(file)
        .slice(0, 50)
        .map((entry) => signature(path.join(file, entry))),
    ];
  });
  return digestOf(JSON.stringify([gates.setup ?? '', copied, settings.gate_sandbox, settings.gate_network]), 16);
}

export const trialKey = (tree: string, settings: string, command: string, { installs = false } = {}): string =>
  digestOf(JSON.stringify([tree, settings, command, installs]), 32);

export const gatesKey = (settings: string, verify: string): string => digestOf(`${settings} ${verify}`, 16);

/** Stands for all that a batch is tested with. Nothing when there is no verify. */
export const batchKey = (dir: Directory, gates: Partial<GateSettings>, settings: Settings): string | undefined =>
  gates.verify ? gatesKey(settingsKey(dir, gates, settings), gates.verify) : undefined;

/** For what has been learnt of setup in a task's worktree, whatever its tree. */
export const worktreeKey = (settings: string): string => digestOf(`worktree ${settings}`, 32);
