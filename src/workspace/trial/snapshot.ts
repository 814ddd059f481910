// A copy of what setup made, taken before any verify has touched it. It is restored while setup's inputs are the same.

import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import * as z from 'zod/mini';
import type { Git } from '../../git/git.ts';
import { untrackedFiles } from '../../git/private-checkout.ts';
import { Json } from '../../providers/json.ts';
import { hiddenName, isInside, listFolder, MB, readTail, realPath, removeFolder, statOf } from '../../state/files.ts';
import { readRecord } from '../../state/validate.ts';
import { digestOf } from '../../text/digest.ts';
import { HOUR } from '../../text/time.ts';
import { INSTALL_SCRIPTS, isLockFile, isManifest } from '../manifests.ts';
import { pathMatcher } from '../path-patterns.ts';
import { filesUnder, relocate } from '../relocate.ts';
import { cacheFolder } from './caches.ts';
import type { Place } from './confinement.ts';

const KEPT = 2;
const PLAIN_INSTALL = /^(?:npm (?:ci|install|i)|pnpm (?:install|i)|yarn(?: install)?|bun install)(?: --?[\w=-]+)*$/;
const INSTALL_SETTINGS =
  /(?:^|\/)(?:\.npmrc|\.yarnrc(?:\.yml)?|\.pnpmfile\.\w+|bunfig\.toml|\.yarn\/.+|patches\/.+|binding\.gyp)$/;

const contentsSchema = z.object({ top: z.string(), made: z.array(z.string()), naming: z.array(z.string()) });

/** Nothing when setup may build from the source, and so must run for each tree. */
export async function snapshotKey(
  { job, repository, top }: Place,
  git: Git,
  sandboxed: boolean,
): Promise<string | undefined> {
  const { setup = '', setupInputs } = job;
  if (!setupInputs && !PLAIN_INSTALL.test(setup)) return undefined;
  const isListed = pathMatcher(setupInputs ?? [], repository.prefix);
  const fileOf = (entry: string): string => entry.slice(entry.indexOf('\t') + 1);
  const entries = await git.list(['ls-files', '-z', '--stage']);
  // What setup puts in a submodule is not among the files that git lists as new.
  if (setupInputs && entries.some((entry) => entry.startsWith('160000'))) return undefined;
  const inputs = entries.filter((entry) =>
    [fileOf(entry)].some(
      (file) => isListed(file) || isManifest(file) || isLockFile(file) || INSTALL_SETTINGS.test(file),
    ),
  );
  const manifests = inputs.map(fileOf).filter((file) => /(?:^|\/)(?:package\.json|binding\.gyp)$/.test(file));
  if (!setupInputs && manifests.some((file) => readsSource(path.join(top, file)))) return undefined;
  // A plain install runs none of these scripts, and proof changes nothing else in a manifest.
  const essence = (entry: string): unknown => {
    const json =
      manifests.includes(fileOf(entry)) && Json.parse(readTail(path.join(top, fileOf(entry)), 4 * MB).trim());
    return json
      ? [fileOf(entry), json.entries('').flatMap(([name, { value }]) => (name === 'scripts' ? [] : [name, value]))]
      : entry;
  };
  return digestOf(
    JSON.stringify([
      job.setupKey,
      sandboxed,
      process.version,
      process.env.PATH,
      setupInputs ? inputs : inputs.map(essence),
    ]),
    24,
  );
}

/** An install runs the project's own scripts, and may copy a package from its folders. */
function readsSource(manifest: string): boolean {
  const text = fs.lstatSync(manifest).isFile() ? readTail(manifest, 4 * MB).trim() : '';
  const json = manifest.endsWith('.json') ? Json.parse(text) : undefined;
  const specs = ['dependencies', 'devDependencies', 'optionalDependencies'].flatMap(
    (kind) => json?.entries(kind) ?? [],
  );
  return (
    !json ||
    INSTALL_SCRIPTS.some((name) => json.text(`scripts.${name}`)) ||
    specs.some(([, spec]) => /^(?:file:|\.{0,2}\/)|\.tgz$/.test(spec.text() ?? '')) ||
    text.includes('"injected"')
  );
}

const snapshotsFolder = (caches: string, trusted: boolean): string => `${cacheFolder(caches, trusted)}-snapshots`;

/** Many times quicker than Node's own copy, on a folder such as node_modules. */
async function copy(from: string, to: string): Promise<void> {
  fs.mkdirSync(path.dirname(to), { recursive: true });
  await promisify(execFile)('/bin/cp', ['-a', '--', from, to]);
}

/** False when there is none. The base never takes one that was made from an agent's work. */
export async function restoreSnapshot({ job, repository, top }: Place, key: string): Promise<boolean> {
  // What other tools make may point into their cache, and the base's is hidden from a task's trial.
  for (const trusted of new Set([job.trusted || /^npm [\w= -]+$/.test(job.setup ?? ''), job.trusted])) {
    const folder = path.join(snapshotsFolder(job.caches, trusted), key);
    const { top: from, made = [], naming = [] } = readRecord(path.join(folder, 'contents.json'), contentsSchema) ?? {};
    const parents = made.map((name) => realPath(path.dirname(path.join(top, name))));
    // This tree may have a link where that one had a folder, or track what setup made there.
    if (!from || !parents.every((parent) => isInside(top, parent))) continue;
    const isCopy = pathMatcher(job.copy, repository.prefix);
    if (made.some((name) => !isCopy(name) && fs.lstatSync(path.join(top, name), { throwIfNoEntry: false }))) continue;
    const clear = (): Promise<unknown> => Promise.all(made.map((name) => removeFolder(path.join(top, name))));
    fs.utimesSync(folder, new Date(), new Date());
    await clear();
    for (const name of made) await copy(path.join(folder, 'files', name), path.join(top, name));
    if (!statOf(folder)) throw new Error('the snapshot of what setup made was removed while it was being restored');
    for (const name of from === top ? [] : naming) relocate(name, { from, to: top });
    return true;
  }
  return false;
}

/** Trouble here costs only time, since setup then runs again. */
export async function saveSnapshot({ job, top }: Place, git: Git, key: string): Promise<void> {
  const snapshots = snapshotsFolder(job.caches, job.trusted);
  const draft = hiddenName(snapshots);
  try {
    const made = await untrackedFiles(git);
    const files = path.join(draft, 'files');
    fs.mkdirSync(files, { recursive: true });
    for (const name of made) await copy(path.join(top, name), path.join(files, name));
    // Pointing the copy at itself shows which files name the checkout, and whether all of them can be moved.
    const moved = filesUnder(files, made).map((name) => ({ name, how: relocate(name, { from: top, to: files }) }));
    if (moved.some(({ how }) => how === 'stuck')) return;
    const naming = moved.flatMap(({ name, how }) => (how ? name : []));
    fs.writeFileSync(path.join(draft, 'contents.json'), JSON.stringify({ top: files, made, naming }));
    await removeSnapshot(path.join(snapshots, key));
    fs.renameSync(draft, path.join(snapshots, key));
    await removeOld(snapshots);
  } catch {
    // Another trial has saved the same, or the disk is full.
  } finally {
    await removeFolder(draft);
  }
}

/** It goes out of sight whole, so that a trial which is restoring it can tell. */
async function removeSnapshot(folder: string): Promise<void> {
  if (!statOf(folder)) return;
  const hidden = hiddenName(path.dirname(folder));
  fs.renameSync(folder, hidden);
  await removeFolder(hidden);
}

async function removeOld(snapshots: string): Promise<void> {
  const all = listFolder(snapshots)
    .map((name) => ({ name, age: Date.now() - (statOf(path.join(snapshots, name))?.mtimeMs ?? 0) }))
    .sort((a, b) => a.age - b.age);
  const isDraft = ({ name }: { name: string }): boolean => name.startsWith('.');
  const old = [
    ...all.filter((each) => !isDraft(each)).slice(KEPT),
    ...all.filter((each) => isDraft(each) && each.age > HOUR),
  ];
  for (const { name } of old) await removeSnapshot(path.join(snapshots, name));
}
