// Tasks that each add an entry to a changelog conflict, and there is only one way to settle that: keep all of them.

import path from 'node:path';
import { applyChange, type Combined, withEntries } from '../../git/combine.ts';
import type { Range } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { joinSections, keepsHeadings } from './sections.ts';

const CHANGELOG =
  /^(?:change[_-]?log|changes|history|news|release[_-]?notes|releases|whatsnew)(?:\.(?:md|markdown|rst|txt|adoc|org))?$/i;

/** In the diff3 style, with nothing between the two sides: both have only added lines there. */
const BOTH_ADDED =
  /^<{7} \w+\r?\n((?:(?!\|{7} ).*\r?\n)*)\|{7} \w+\r?\n={7}\r?\n((?:(?!>{7} ).*\r?\n)*)>{7} \w+\r?\n/gm;
const MARKER = /^(?:<{7}|>{7}) /m;

const DIFF3 = { GIT_CONFIG_PARAMETERS: "'merge.conflictStyle=diff3'" };

/** Nothing if a conflict is of another kind, or if an entry would come to stand under another heading. */
export function joinEntries(marked: string): string | undefined {
  const text = marked.replace(BOTH_ADDED, (_hunk, ours: string, theirs: string) => joinSections(ours, theirs));
  const versions = ['$1', '$2'].map((side) => marked.replace(BOTH_ADDED, side));
  return text !== marked && !MARKER.test(text) && keepsHeadings(text, versions) ? text : undefined;
}

/** Like `applyChange`. `joined` is the changelogs that are no longer among its conflicts. */
export async function applyJoiningChangelogs(
  git: Git,
  onto: string,
  range: Range,
): Promise<Combined & { joined: string[] }> {
  const merged = await applyChange(git, onto, range);
  const changelogs = merged.conflicts.filter((file) => CHANGELOG.test(path.basename(file)));
  if (changelogs.length === 0) return { ...merged, joined: [] };

  const { tree } = await applyChange(git.with(DIFF3), onto, range);
  const entries: { file: string; entry: string }[] = [];
  for (const file of changelogs) {
    const [mode, type, id = ''] = (await git.text(['ls-tree', tree, '--', file])).split(/\s/);
    const text = joinEntries(type === 'blob' ? await git.blob(id) : '');
    if (text) entries.push({ file, entry: `${mode} ${await git.writeBlob(text)}` });
  }
  const joined = entries.map(({ file }) => file);
  return {
    tree: joined.length > 0 ? await withEntries(git, merged.tree, entries) : merged.tree,
    conflicts: merged.conflicts.filter((file) => !joined.includes(file)),
    joined,
  };
}
