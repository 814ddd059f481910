// Points whatever names one checkout at another: an editable install's .pth, a shebang, a link, a variable.

import fs from 'node:fs';
import path from 'node:path';
import { isInside, lstatOf, MB } from '../state/files.ts';

export interface Move {
  from: string;
  to: string;
}

/** Only the whole name counts: /app is not in /application, nor in /srv/app. */
export function relocated(text: string, { from, to }: Move): string {
  const escaped = from.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
  return text.replace(new RegExp(`(?<![\\w.~})-])${escaped}(?![\\w~+@-]|\\.\\w)`, 'g'), () => to);
}

const inBytes = (text: string): string => Buffer.from(text).toString('latin1');

/** Compiled code and caches name their sources for error messages alone, or are made again when the name is wrong. */
const HARMLESS = /\.(?:pyc|o|a|so(?:\.\d+)*|dylib|node|rlib|rmeta|class|wasm)$|(?:^|\/)\.?\w*cache\w*\//i;
const PROGRAM = /^(?:\x7fELF|\xcf\xfa\xed\xfe|\xca\xfe\xba\xbe)/;
const LARGEST = 16 * MB;

/** Whether the file or link had to be changed, or is `stuck` with the old name. `name` is its path in both checkouts. */
export function relocate(name: string, move: Move): 'changed' | 'stuck' | undefined {
  const file = path.join(move.to, name);
  const stats = lstatOf(file);
  if (stats?.isSymbolicLink()) return relink(name, move);
  if (!stats?.isFile() || stats.size > LARGEST || name.endsWith('.pyc')) return undefined;
  const bytes = fs.readFileSync(file);
  if (!bytes.includes(move.from)) return undefined;
  // Latin-1 keeps every byte, whatever the file's encoding is.
  const before = bytes.toString('latin1');
  const after = relocated(before, { from: inBytes(move.from), to: inBytes(move.to) });
  if (after === before) return undefined;
  if (bytes.includes(0)) return HARMLESS.test(name) || PROGRAM.test(before) ? undefined : 'stuck';
  // The system reads a shebang's program only as far as the first space.
  if (/\s/.test(move.to) && after.startsWith(`#!${inBytes(move.to)}`)) return 'stuck';
  // A new file, since this one may be read-only, or a hard link into a package store.
  fs.unlinkSync(file);
  fs.writeFileSync(file, after, { encoding: 'latin1', mode: stats.mode });
  return 'changed';
}

function relink(name: string, { from, to }: Move): 'changed' | undefined {
  const file = path.join(to, name);
  const meant = path.resolve(from, path.dirname(name), fs.readlinkSync(file));
  const target = isInside(from, meant) ? path.join(to, path.relative(from, meant)) : meant;
  const now = path.resolve(path.dirname(file), fs.readlinkSync(file));
  if (now === target) return undefined;
  fs.unlinkSync(file);
  fs.symlinkSync(target, file);
  return 'changed';
}

/** Every file and link at or under these paths. It follows no link. */
export function filesUnder(top: string, names: readonly string[]): string[] {
  return names.flatMap((name) => {
    if (!lstatOf(path.join(top, name))?.isDirectory()) return name;
    return filesUnder(
      top,
      fs.readdirSync(path.join(top, name)).map((entry) => path.join(name, entry)),
    );
  });
}
