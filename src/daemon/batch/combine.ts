// Lays a batch's members on its base, one after another. It makes trees, and changes no branch and no task.

import { applyChange, type Combined, withFilesOf } from '../../git/combine.ts';
import { changedFiles, type Range } from '../../git/diff.ts';
import type { Git } from '../../git/git.ts';
import { findSurprises, surpriseIn } from '../../git/guard.ts';
import { type BatchCommit, isSameVersion, type LeftOut, type Member, versionOfMember } from '../../state/batch.ts';
import type { Task } from '../../state/task.ts';
import { applyJoiningChangelogs } from '../../workspace/batch/changelog.ts';
import { isLockFile } from '../../workspace/manifests.ts';

export interface Laid extends Omit<BatchCommit, 'commit'> {
  member: Member;
  /** With it, and all before it. */
  tree: string;
}

/** A member that does not go on the others as it is. */
export interface Clash extends Combined {
  /** The members whose lines it conflicts with. None if it is the base's. */
  rivals: Member[];
}

const rangeOf = ({ from, head }: Member): Range => ({ from, to: head });

export class Stack {
  readonly laid: Laid[] = [];
  readonly #git: Git;
  readonly #base: string;
  /** Those that are complete, and fit to use. */
  readonly #resolutions: readonly Task[];

  constructor(git: Git, baseCommit: string, resolutions: readonly Task[]) {
    this.#git = git;
    this.#base = baseCommit;
    this.#resolutions = resolutions;
  }

  get tree(): string {
    return this.laid.at(-1)?.tree ?? `${this.#base}^{tree}`;
  }

  has = (id: string): boolean => this.laid.some(({ taskId }) => taskId === id);

  /** Returns what stands in the way, if it could not be added. */
  async add(member: Member): Promise<Clash | Pick<LeftOut, 'reason'> | undefined> {
    const git = this.#git;
    const { joined, ...merged } = await applyJoiningChangelogs(git, this.tree, rangeOf(member));
    const settled = merged.conflicts.length > 0 ? await this.#reuse(member, merged) : { tree: merged.tree, files: [] };
    if (!settled) return { ...merged, rivals: await this.#rivalsOf(member, merged.conflicts) };

    const { extra, missing } = await findSurprises(git, { from: this.tree, to: settled.tree }, [rangeOf(member)]);
    const isUnsettled = (file: string): boolean => !settled.files.some((each) => each === file);
    const reason = surpriseIn({ extra: extra.filter(isUnsettled), missing: missing.filter(isUnsettled) });
    if (reason) return { reason };
    const { taskId } = member;
    this.laid.push({
      taskId,
      member,
      tree: settled.tree,
      resolution: settled.by,
      joined: joined.length > 0 ? joined : undefined,
    });
    return undefined;
  }

  /** Whether the step is for this member's conflict with members that are all here. */
  isFor({ batchConflict: conflict }: Task, member: Member): boolean {
    const isHere = (rival: LeftOut['with'][number]): boolean =>
      this.laid.some((each) => isSameVersion(each.member, rival));
    return conflict !== undefined && isSameVersion(conflict, member) && conflict.with.every(isHere);
  }

  /** A resolution is itself a diff, so it outlasts changes to the base and to the other members. */
  async #reuse(member: Member, merged: Combined): Promise<{ tree: string; files: string[]; by?: string } | undefined> {
    const git = this.#git;
    for (const step of this.#resolutions.filter((each) => this.isFor(each, member))) {
      const { batchConflict: conflict, startCommit, head } = step;
      if (!conflict || !startCommit || !head) continue;
      const installed = (await changedFiles(git, { from: startCommit, to: head })).filter(isLockFile);
      const files = [...new Set([...conflict.files, ...conflict.locks, ...installed])];
      const again = await applyChange(git, this.tree, { from: conflict.before, to: head });
      if (
        merged.conflicts.every((file) => files.includes(file)) &&
        !again.conflicts.some((file) => files.includes(file))
      )
        return { tree: await withFilesOf(git, merged.tree, again.tree, files), files, by: step.taskId };
    }
    return undefined;
  }

  /** Those that it conflicts with as a pair or, if it takes several, all that changed those files. */
  async #rivalsOf(member: Member, files: readonly string[]): Promise<Member[]> {
    const git = this.#git;
    const [inPairs, inFiles]: [Member[], Member[]] = [[], []];
    for (const { member: other } of this.laid) {
      const shared = (await changedFiles(git, rangeOf(other))).filter((file) => files.includes(file));
      if (shared.length === 0 || member.needs.includes(other.taskId)) continue;
      inFiles.push(other);
      const { conflicts } = await applyChange(git, other.head, rangeOf(member));
      if (conflicts.some((file) => shared.includes(file))) inPairs.push(other);
    }
    return inPairs.length > 0 ? inPairs : inFiles;
  }

  /**
   * The tree with one side of each lock file, from which install can go on. The side that is dropped must have changed
   * something else too, such as a manifest, or install could not bring it back.
   */
  async withOneSide(member: Member, { tree, rivals }: Clash, locks: readonly string[]): Promise<string | undefined> {
    const hasMore = async (each: Member): Promise<boolean> =>
      (await changedFiles(this.#git, rangeOf(each))).some((file) => !isLockFile(file));
    if (locks.length === 0 || (await hasMore(member))) return withFilesOf(this.#git, tree, this.tree, locks);
    const canDropOurs = (await Promise.all(rivals.map(hasMore))).every(Boolean);
    return canDropOurs ? withFilesOf(this.#git, tree, member.head, locks) : undefined;
  }
}

export const leftOutOf = (
  member: Member,
  cause: LeftOut['cause'],
  others: readonly Member[],
  more?: Partial<LeftOut>,
): LeftOut => ({
  ...versionOfMember(member),
  cause,
  with: others.map(versionOfMember),
  ...more,
});
