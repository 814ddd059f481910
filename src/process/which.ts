import fs from 'node:fs';
import path from 'node:path';

/** Where a program is, as a shell in `cwd` would find it. */
export function which(program: string, searchPath = process.env.PATH ?? '', cwd = '.'): string | undefined {
  const folders = program.includes('/') ? [cwd] : searchPath.split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder) => path.resolve(folder, program)).find(isProgram);
}

function isProgram(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}
