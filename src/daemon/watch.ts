import fs from 'node:fs';
import path from 'node:path';
import { watch } from 'chokidar';
import type { Directory } from '../state/directory.ts';
import { ifPresent } from '../state/files.ts';
import { providersFolder, userSettingsFile } from '../state/user-folders.ts';

/** Calls back when something that the daemon reads may have changed. For a file in tasks/, it gives the name. */
export function watchState(
  dir: Directory,
  onChange: (taskFileName?: string) => void,
  onError: (error: unknown) => void,
): () => Promise<void> {
  const tasks = dir.path('tasks');
  fs.mkdirSync(providersFolder(), { recursive: true });
  const folders = [dir.root, dir.path('requests'), providersFolder(), path.dirname(userSettingsFile())];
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
  // chokidar would look at every file in tasks/ again whenever a sentinel came and went. There, the name is enough.
  let names: fs.FSWatcher | undefined;
  const watchTasks = (): void => {
    names?.close();
    try {
      names = ifPresent(() => fs.watch(tasks, onName).on('error', onError));
    } catch (error) {
      onError(error);
    }
  };
  const onName = (_event: string, name: string | null): void => {
    // The folder itself has been removed, and may be there again.
    if (name === path.basename(tasks)) watchTasks();
    else if (name && !isHalfWritten(`/${name}`)) onChange(name);
  };
  watchTasks();
  watcher.on('addDir', (folder) => folder === tasks && watchTasks());
  watcher.on('all', () => onChange()).on('error', onError);
  return () => {
    names?.close();
    return watcher.close();
  };
}
