// Tasks that each add an entry to a changelog conflict, and there is only one way to settle that: keep all of them.

import path from 'node:path';
import { applyChange, type Combined, withEntries } from '../../git/combine.ts';
import type { Range } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';

const CHANGELOG =
  /^(?:change[_-]?log|changes|history|news|release[_-]?notes|releases|whatsnew)(?:\.(?:md|markdown|rst|txt|adoc|org))?$/i;

/** In the diff3 style, with nothing between the two sides: both have only added lines there. */
const BOTH_ADDED =
  /^<{7} \w+\r?\n((?:(?!\|{7} ).*\r?\n)*)\|{7} \w+\r?\n={7}\r?\n((?:(?!>{7} ).*\r?\n)*)>{7} \w+\r?\n/gm;
const MARKER = /^(?:<{7}|>{7}) /m;

const DIFF3 = { GIT_CONFIG_PARAMETERS: "'merge.conflictStyle=diff3'" };

/** A heading that both sides have added is kept once. */
function bothSides(_hunk: string, ours: string, theirs: string): string {
  const [first = [], second = []] = [ours, theirs].map((text) => text.split(/(?<=\n)/));
  const ending: string[] = [];
  for (let start = 0; second.length > 0 && first[start] === second[0]; start++) second.shift();
  while (second.length > 0 && first.at(-1) === second.at(-1)) {
    ending.unshift(...second.splice(-1));
    first.pop();
  }
  return [...first, ...second, ...ending].join('');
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
    const marked = type === 'blob' ? await git.blob(id) : '';
    const text = marked.replace(BOTH_ADDED, bothSides);
    if (text !== marked && !MARKER.test(text)) entries.push({ file, entry: `${mode} ${await git.writeBlob(text)}` });
  }
  const joined = entries.map(({ file }) => file);
  return {
    tree: joined.length > 0 ? await withEntries(git, merged.tree, entries) : merged.tree,
    conflicts: merged.conflicts.filter((file) => !joined.includes(file)),
    joined,
  };
}
