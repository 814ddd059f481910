import fs from 'node:fs';
import path from 'node:path';
import { errorCode, errorIn, InputError } from './errors.ts';

export const MB = 1024 * 1024;

/** Replaces a file so that readers, and a power cut, see all of the old text or all of the new. Returns its signature. */
export function writeAtomic(file: string, text: string, mode?: number): string | undefined {
  return writeEach([{ file, text, mode }])[0];
}

/** The same for many files, whose folder is synced only once. */
export function writeEach(files: readonly { file: string; text: string; mode?: number }[]): (string | undefined)[] {
  const written: (string | undefined)[] = [];
  publish(files, (hidden, file) => {
    // Taken while it is hidden, so that it cannot be that of a later edit.
    written.push(signature(hidden));
    fs.renameSync(hidden, file);
  });
  return written;
}

/** Like `writeAtomic`, but returns false instead of replacing a file. */
export const createAtomic = (file: string, text: string): boolean => createAll([{ file, text }]);

/** Creates all of the files or, if a name is taken, none. */
export function createAll(files: readonly { file: string; text: string }[]): boolean {
  const created: string[] = [];
  try {
    publish(files, (hidden, file) => {
      fs.linkSync(hidden, file);
      created.push(file);
    });
    return true;
  } catch (error) {
    for (const file of created) removeFile(file);
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  }
}

/** A name that readers pass over, and that is cleared away if its writer dies. */
export const hiddenName = (folder: string): string =>
  path.join(folder, `.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`);

/** Everything is written before anything is revealed, so a full disk reveals nothing. */
function publish(
  files: readonly { file: string; text: string; mode?: number }[],
  reveal: (hidden: string, file: string) => void,
): void {
  const staged = files.map((entry) => ({ ...entry, hidden: hiddenName(path.dirname(entry.file)) }));
  try {
    for (const { hidden, text, mode } of staged) fs.writeFileSync(hidden, text, { flush: true, mode });
    for (const { hidden, file } of staged) reveal(hidden, file);
  } finally {
    for (const { hidden } of staged) removeFile(hidden);
  }
  for (const folder of new Set(files.map(({ file }) => path.dirname(file)))) withFile(folder, fs.fsyncSync);
}

export function withFile<T>(file: string, use: (descriptor: number) => T): T {
  const descriptor = fs.openSync(file, 'r');
  try {
    return use(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** The value of `read`, or undefined when what it reads does not exist. */
export function ifPresent<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === 'ENOENT' || errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

/** Without an exception when it is absent, since that is slow and most optional files are. */
export const statOf = (file: string): fs.Stats | undefined =>
  ifPresent(() => fs.statSync(file, { throwIfNoEntry: false }));

/** The same, of a link itself. */
export const lstatOf = (file: string): fs.Stats | undefined =>
  ifPresent(() => fs.lstatSync(file, { throwIfNoEntry: false }));

/** One that is already gone is no error. */
export const removeFile = (file: string): void => ifPresent(() => fs.unlinkSync(file));

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** Strict, so that a file in another encoding is refused and never rewritten with its letters lost. */
export function decode(bytes: Uint8Array, source: string): string {
  try {
    return utf8.decode(bytes);
  } catch {
    throw errorIn(source, `not UTF-8 text. Save it as UTF-8.`);
  }
}

/** It stops reading as soon as `limit` bytes are passed. */
export async function readAtMost(stream: AsyncIterable<Buffer>, limit: number, tooLong: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > limit) throw new InputError(tooLong);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function readText(file: string): string | undefined {
  const bytes = statOf(file) && ifPresent(() => fs.readFileSync(file));
  return bytes && decode(bytes, file);
}

/** A part of a file that may be large, chosen by its size. A missing file reads as an empty one. */
export function readPart(
  file: string,
  choose: (size: number) => [from: number, to: number],
): { bytes: Buffer; from: number; size: number } {
  const read = (descriptor: number) => {
    const { size } = fs.fstatSync(descriptor);
    const [from = 0, to = 0] = choose(size).map((offset) => Math.min(size, Math.max(0, offset)));
    const buffer = Buffer.alloc(to - from);
    return { bytes: buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, from)), from, size };
  };
  return ifPresent(() => withFile(file, read)) ?? { bytes: Buffer.alloc(0), from: 0, size: 0 };
}

export const readTail = (file: string, length: number): string =>
  readPart(file, (size) => [size - length, size]).bytes.toString();

export function listFolder(folder: string): string[] {
  return (statOf(folder) && ifPresent(() => fs.readdirSync(folder))) ?? [];
}

/** Differs whenever a file has been written or replaced. */
export function signature(file: string): string | undefined {
  const stats = statOf(file);
  return stats && `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
}

export function isInside(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative !== '..' && !relative.startsWith('../') && !path.isAbsolute(relative);
}

/** What editors and file managers leave beside a file. */
export const isDropping = (name: string): boolean => /^[.#]|^~\$|~$/.test(name);

/** Where a file that may not exist would really be written. */
export function realPath(file: string): string {
  return ifPresent(() => fs.realpathSync(file)) ?? path.join(realPath(path.dirname(file)), path.basename(file));
}

/** One that holds anything stays. */
export function removeEmptyFolder(folder: string): void {
  if (ifPresent(() => fs.readdirSync(folder))?.length === 0) ifPresent(() => fs.rmdirSync(folder));
}

/**
 * Whether a record that names `recorded` as its place was copied to `here` from a folder that is still there. It is
 * not so for a folder that has been moved, or that is reached by another path.
 */
export function isElsewhere(recorded: string | undefined, here: string): boolean {
  if (recorded === undefined || recorded === here || !fs.existsSync(recorded)) return false;
  const [theirs, ours] = [statOf(recorded), statOf(here)];
  return theirs?.ino !== ours?.ino || theirs?.dev !== ours?.dev;
}

/** Also removes read-only folders, which Go's and Bazel's caches are. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = (): Promise<void> => fs.promises.rm(folder, { recursive: true, force: true, maxRetries: 3 });
  await remove().catch(async () => {
    const { execa } = await import('execa');
    await execa('chmod', ['-R', 'u+rwX', folder], { reject: false });
    await remove();
  });
}

/** Codex's sandbox leaves empty folders named .git and .agents where it may write, so an empty one means nothing. */
export function isGitRoot(folder: string): boolean {
  const git = path.join(folder, '.git');
  return fs.existsSync(git) && (fs.statSync(git).isFile() || fs.existsSync(path.join(git, 'HEAD')));
}
