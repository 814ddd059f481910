import fs from 'node:fs';
import path from 'node:path';
import { parseEnv } from 'node:util';
import { statOf } from '../state/files.ts';
import { userSettingsFile } from '../state/user-folders.ts';

/** The project's own file is not ours to refuse: it may be in any encoding, or a Python environment's folder. */
export function readEnvFile(file: string): NodeJS.Dict<string> {
  return statOf(file)?.isFile() ? parseEnv(new TextDecoder().decode(fs.readFileSync(file))) : {};
}

/** Looks up a key by name: in the environment, else the user's `.env`, else the project's. Nothing else is taken from those files. */
export function keyFinder(project: string): (name: string) => string | undefined {
  let files: NodeJS.Dict<string>[] | undefined;
  return (name) => {
    files ??= [path.dirname(userSettingsFile()), project].map((folder) => readEnvFile(path.join(folder, '.env')));
    return [process.env, ...files].map((source) => source[name]?.trim()).find(Boolean);
  };
}
