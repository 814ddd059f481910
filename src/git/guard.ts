// A second opinion on a commit that is about to land. It only compares trees, and shares no code with the merge.
import { someOf } from '../text/plain.ts';
import { fileChanges, type Range } from './diff.ts';
import type { Git } from './git.ts';

export interface Surprises {
  /** Paths that the commit changes, and the work does not. */
  extra: string[];
  /** Paths that only the work changed, and that the commit does not leave as the work did. */
  missing: string[];
}

/** `made` leads from the branch to the new commit, and `work` is the diffs that this commit is meant to bring. */
export async function findSurprises(git: Git, made: Range, work: readonly Range[]): Promise<Surprises> {
  const touched = new Map((await fileChanges(git, made)).map(({ file, after }) => [file, after]));
  const expected = new Set<string>();
  const missing: string[] = [];
  for (const range of work) {
    const own = await fileChanges(git, range);
    const meanwhile = await fileChanges(git, { from: range.from, to: made.from }, { renames: true });
    const changedToo = new Set(meanwhile.flatMap(({ file, renamedFrom = file }) => [file, renamedFrom]));
    const renames = meanwhile.flatMap(({ file, renamedFrom }) =>
      renamedFrom ? [{ from: renamedFrom, to: file }] : [],
    );
    const newNames = new Map(renames.map(({ from, to }) => [from, to]));
    const folders = new Map(renames.map(renamedFolder).map(({ from, to }) => [from, to]));
    // The work may have renamed a file that the branch has edited, and the edit then goes with it.
    const carriesEdits = own.some(({ file, after }) => !after && changedToo.has(file));

    for (const { file, before, after } of own) {
      const moved = before || touched.has(file) ? [] : inRenamedFolders(file, folders);
      const names = [file, ...moved, newNames.get(file) ?? file];
      for (const name of names) expected.add(name);
      if (work.length > 1 || changedToo.has(file)) continue;
      const isRight = (name: string): boolean =>
        touched.has(name) && (touched.get(name) === after || (!before && carriesEdits));
      if (!names.some(isRight)) missing.push(file);
    }
  }
  return { extra: [...touched.keys()].filter((file) => !expected.has(file)), missing };
}

/** In words that follow "it would". Nothing if there is none. */
export function surpriseIn({ extra, missing }: Surprises): string | undefined {
  if (extra.length > 0) return `change ${someOf(extra)}, which is not in its own diff`;
  return missing.length > 0 ? `not bring its changes to ${someOf(missing)}` : undefined;
}

/** A rename, less the end that both paths share. */
function renamedFolder(rename: Range): Range {
  const [from, to] = [rename.from.split('/'), rename.to.split('/')];
  while (from.length > 0 && from.at(-1) === to.at(-1)) for (const parts of [from, to]) parts.pop();
  const folder = (parts: string[]): string => parts.map((part) => `${part}/`).join('');
  return { from: folder(from), to: folder(to) };
}

/** With `merge.directoryRenames` set, a new file follows its folder. */
const inRenamedFolders = (file: string, folders: ReadonlyMap<string, string>): string[] =>
  [...folders].flatMap(([from, to]) => (file.startsWith(from) ? to + file.slice(from.length) : []));
