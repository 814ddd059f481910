// What is slow to fetch or to find is kept between runs, outside the repository. Nothing that nightq says is kept.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export const CACHE = path.join(fs.realpathSync(os.tmpdir()), `nightq-bench-gates-${os.userInfo().uid}`);

fs.mkdirSync(CACHE, { recursive: true, mode: 0o700 });
// The name is easy to guess, and what the folder holds is run.
if (fs.lstatSync(CACHE).uid !== os.userInfo().uid) throw new Error(`${CACHE} belongs to someone else.`);

export const digest = (value) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 20);

/** The folder that `fill` makes for this key. One that was interrupted is never used. */
export function cachedFolder(kind, key, fill) {
  const folder = path.join(CACHE, kind, digest(key));
  if (fs.existsSync(folder)) return folder;
  fs.mkdirSync(path.dirname(folder), { recursive: true });
  const draft = fs.mkdtempSync(`${folder}-`);
  fill(draft);
  fs.renameSync(draft, folder);
  return folder;
}

export async function cachedValue(kind, key, compute) {
  const file = (folder) => path.join(folder, 'value.json');
  if (!fs.existsSync(path.join(CACHE, kind, digest(key)))) {
    const value = await compute();
    cachedFolder(kind, key, (draft) => fs.writeFileSync(file(draft), JSON.stringify(value)));
  }
  return JSON.parse(fs.readFileSync(file(path.join(CACHE, kind, digest(key))), 'utf8'));
}
