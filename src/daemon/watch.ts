import fs from 'node:fs';
import path from 'node:path';
import { watch } from 'chokidar';
import type { Directory } from '../state/directory.ts';
import { providersFolder, userSettingsFile } from '../state/places.ts';

/** Calls back when something that the daemon reads may have changed. For a file in tasks/, it gives the name. */
export function watchState(
  dir: Directory,
  onChange: (taskFileName?: string) => void,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const tasks = dir.path('tasks');
  fs.mkdirSync(providersFolder(), { recursive: true });
  const folders = [dir.root, tasks, dir.path('requests'), providersFolder(), path.dirname(userSettingsFile())];
  const busy = (['logs', 'workspace', 'plans'] as const).map((folder) => dir.path(folder));
  const watcher = watch(
    folders.filter((folder) => fs.existsSync(folder)),
    {
      depth: 0,
      ignoreInitial: true,
      atomic: false,
      ignored: (file) => /\/\.[^/]*\.tmp$/.test(file) || busy.includes(file),
    },
  );
  watcher.on('all', (_event, file) => onChange(path.dirname(file) === tasks ? path.basename(file) : undefined));
  watcher.on('error', onError);
  return () => watcher.close();
}
