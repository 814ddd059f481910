import type { Git } from './git.ts';

/** The user's own diff drivers and prefixes would change what a reviewer, or `git apply`, sees. */
const DIFF = [
  'diff',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--no-relative',
  '--submodule=short',
  '--ignore-submodules=none',
  '--src-prefix=a/',
  '--dst-prefix=b/',
];

export interface Range {
  from: string;
  to: string;
}

export function patch(
  git: Git,
  { from, to }: Range,
  { stat = false, limit }: { stat?: boolean; limit?: number } = {},
): Promise<string> {
  return git.text([...DIFF, ...(stat ? ['--stat'] : []), from, to], { limit });
}

/** Byte for byte and with binary files, for `git apply`. */
export async function exactPatch(git: Git, { from, to }: Range): Promise<Buffer> {
  const text = await git.text([...DIFF, '--binary', '--unified=3', from, to], { encoding: 'latin1' });
  return Buffer.from(text && `${text}\n`, 'latin1');
}

export function changedFiles(git: Git, { from, to }: Range): Promise<string[]> {
  return git.list([...DIFF, '-z', '--name-only', '--no-renames', from, to]);
}

export interface DiffSize {
  files: number;
  added: number;
  removed: number;
  /** Deleted outright. A renamed file is not. */
  deleted: string[];
}

export async function diffSize(git: Git, { from, to }: Range): Promise<DiffSize> {
  const [summary, deleted] = await Promise.all([
    git.text([...DIFF, '-M', '--shortstat', from, to]),
    git.list([...DIFF, '-M', '-z', '--name-only', '--diff-filter=D', from, to]),
  ]);
  const number = (word: string): number => Number(summary.match(new RegExp(`(\\d+) ${word}`))?.[1] ?? 0);
  return { files: number('file'), added: number('insertion'), removed: number('deletion'), deleted };
}
