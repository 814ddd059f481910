import fs from 'node:fs';
import path from 'node:path';
import { ifPresent, isInside } from '../../state/files.ts';
import { cutMiddle } from '../../text/plain.ts';
import type { RunSpec } from '../adapter.ts';

/** From the top of the checkout down to the working folder. */
export function foldersDownTo({ top, cwd }: Pick<RunSpec, 'top' | 'cwd'>): string[] {
  const steps = path.relative(top, cwd).split('/').filter(Boolean);
  return [top, ...steps.map((_, index) => path.join(top, ...steps.slice(0, index + 1)))];
}

/** The text of the first of `names` in each of those folders, for a CLI that would not load them itself. */
export function instructionFiles(spec: Pick<RunSpec, 'top' | 'cwd'>, names: string[]): string[] {
  return foldersDownTo(spec).flatMap((folder) => {
    const file = names.map((name) => path.join(folder, name)).find((candidate) => fs.existsSync(candidate));
    const real = file && ifPresent(() => fs.realpathSync(file));
    // A link must not carry a file from outside the checkout to the model.
    if (!real || !isInside(fs.realpathSync(spec.top), real) || !fs.statSync(real).isFile()) return [];
    const text = cutMiddle(fs.readFileSync(real, 'utf8').trim(), 64_000, '\n[… cut; read the file for the rest …]\n');
    return [`The project's instructions, from ${path.relative(spec.top, file)}:\n\n${text}`];
  });
}
