import fs from 'node:fs';
import path from 'node:path';
import { watch } from 'chokidar';
import type { Directory } from '../state/directory.ts';
import { providersFolder, userSettingsFile } from '../state/user-folders.ts';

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
  const isHalfWritten = (file: string): boolean => /\/\.[^/]*\.tmp$/.test(file);
  const watcher = watch(
    folders.filter((folder) => fs.existsSync(folder)),
    {
      depth: 0,
      ignoreInitial: true,
      atomic: false,
      ignored: (file) => isHalfWritten(file) || path.dirname(file) === tasks || busy.includes(file),
    },
  );
  watcher.on('all', () => onChange());
  // For tasks/ the name is enough. If chokidar tracked those files, it would look at all of them again whenever a
  // sentinel came and went before it had seen it.
  watcher.on('raw', (_event, name, details) => {
    const file = `${(details as { watchedPath?: string }).watchedPath}/${name}`;
    if (name && path.dirname(file) === tasks && !isHalfWritten(file)) onChange(path.basename(file));
  });
  watcher.on('error', onError);
  return () => watcher.close();
}
