// Puts the present version of a task on its branch at the host.

import { commitMessage, landingTime } from '../../daemon/commit-message.ts';
import { tickTree } from '../../daemon/tick.ts';
import { applyChange } from '../../git/combine.ts';
import { signCopies, signsCommits } from '../../git/sign.ts';
import { messageOf, Refusal } from '../../state/errors.ts';
import { lastPush, type Push } from '../../state/pull-request.ts';
import type { Task } from '../../state/task.ts';
import { someOf } from '../../text/plain.ts';
import { branchOf } from '../../workspace/ancestry.ts';
import type { Reader } from '../../workspace/context.ts';
import { inspectChange } from '../../workspace/inspect.ts';
import { baseWithin, heldPush, type Known, sharedHistory, withTeammatesWork } from '../../workspace/pushed.ts';
import { hideSecrets, knownSecrets } from '../../workspace/secrets.ts';
import type { SigningOptions } from '../signing.ts';
import { type Connection, saveRecord } from './connection.ts';
import { Outdated, type Place } from './place.ts';

/** Its message says how to bring the teammates' commits into the task by hand. */
export class TeammateTrouble extends Refusal {
  constructor({ push }: Connection, { taskId }: Task, branch: string, what: string) {
    super(
      `someone else has pushed to ${branch}, and ${what}; \`agents open ${taskId}\`, merge ${push.shortName(branch)} there, and then \`agents pr ${taskId}\``,
    );
  }
}

export const conflictIn = (files: readonly string[]): string => `that conflicts with it in ${someOf(files, 5)}`;

export const secretRefusal = ({ taskId }: Task, files: readonly string[]): Refusal =>
  new Refusal(
    `it adds a secret to ${someOf(files, 5)}, so it is never pushed. Have that taken out with \`agents revise ${taskId}\``,
  );

export interface Pushed {
  task: Task;
  branch: string;
  /** Whether anything was pushed this time. */
  isNew: boolean;
  remarks: string[];
}

const MOST_REMEMBERED = 10;

export async function pushVersion(
  connection: Connection,
  reader: Reader,
  task: Task,
  place: Place,
  { attended = false }: SigningOptions,
): Promise<Pushed> {
  const { dir, git, push } = connection;
  const { branch, tip, known } = await branchFor(connection, task, place);
  const head = place.change.to;
  const { pushes = [], holdsTheirs } = task.onCodeHost ?? {};
  const last = lastPush(task);
  const floor = tip && known && (await baseWithin(git, tip, place.base.tip, known));
  const onto = await startFor(connection, task, place, floor);
  const trouble = (what: string): Refusal => new TeammateTrouble(connection, task, branch, what);
  const isMergedByHand = tip !== undefined && (await git.isAncestor(tip, head));
  if (tip && last && !isMergedByHand) {
    if ((await heldPush(git, pushes, tip)) !== last) throw trouble('that has dropped some of its work');
    if (holdsTheirs && !(await git.isAncestor(holdsTheirs, head)))
      throw trouble('it was begun again without their work');
  }
  // The trunk moving on is no reason to push again.
  const isInPlace =
    floor && (floor === onto || (place.base === place.trunk && (await git.isAncestor(floor, place.base.tip))));
  if (isInPlace && last?.head === head) return { task, branch, isNew: false, remarks: [] };

  const { own, remarks } = await layOn(connection, reader, task, place, onto);
  if (!tip && (await git.tree(own)) === (await git.tree(onto)))
    throw new Refusal(`it adds nothing to ${place.base.name}`);
  const joined =
    tip && known && !isMergedByHand
      ? await withTeammatesWork(git, own, { tip, base: place.base.tip }, known)
      : { tree: await git.tree(own), conflicts: [] };
  if (joined.conflicts.length > 0) throw trouble(conflictIn(joined.conflicts));

  const parents = !tip ? [onto] : (await git.isAncestor(onto, tip)) ? [tip] : [tip, onto];
  const isSame = tip && parents.length === 1 && joined.tree === (await git.tree(tip));
  const message =
    last?.head === head
      ? `Merge ${place.base.name} into ${branch}`
      : hideSecrets(commitMessage(reader.store, task, { forHost: true }), knownSecrets(reader, task));
  let commit = isSame ? tip : await git.commitTree(joined.tree, parents, message, landingTime(task));
  if (!isSame && (await signsCommits(git)))
    [commit = commit] = await signCopies(git, [commit], attended).catch((error: unknown) => {
      remarks.push(`Its commit is unsigned, since signing failed: ${messageOf(error)}`);
      return [];
    });

  const record = { branch, holdsTheirs: isMergedByHand ? head : holdsTheirs };
  const save = (current: Task, made: Push) =>
    saveRecord(dir, current, { ...record, pushes: [...pushes.slice(-MOST_REMEMBERED), made] });
  const made = { head, onto, own, commit };
  if (isSame) return { task: await save(task, made), branch, isNew: false, remarks };
  const pushing = await save(task, { ...made, unconfirmed: true });
  await push.push(branch, { from: onto, to: commit });
  return { task: await save(pushing, made), branch, isNew: true, remarks };
}

/** The task's change on a commit of the host's, as a commit that is only to compute with. */
async function layOn(connection: Connection, reader: Reader, task: Task, place: Place, onto: string) {
  const { git } = connection;
  const laid = await applyChange(git, onto, place.change);
  if (laid.conflicts.length > 0) {
    const conflict = `it conflicts with ${place.base.name} on the host, in ${someOf(laid.conflicts, 5)}`;
    if (place.unpushed > 0)
      throw new Refusal(`${conflict}, which lacks commits that it was built on. Push those first`);
    throw new Outdated(`${conflict}; pull ${place.trunk.name}, and then \`agents revise ${task.taskId}\``);
  }
  const { tree, missed } = await tickTree(connection, laid.tree, [task]);
  const own = await git.standIn(tree, onto);
  // Its warnings pass over a secret that the user's own branch already has, but the host may not have it.
  const { secrets } = await inspectChange(git, { from: onto, to: own }, knownSecrets(reader, task));
  if (secrets) throw secretRefusal(task, secrets);
  return { own, remarks: missed.map(({ why }) => `Its box was not ticked: ${why}.`) };
}

/**
 * The task's own start where the host has that, so that the tree which is pushed is the one that was tested. It is never
 * older than `floor`, which the branch has already, since that would undo the base's commits.
 */
async function startFor({ git }: Connection, task: Task, { base, change }: Place, floor?: string): Promise<string> {
  if (task.merged || !(await git.isAncestor(change.from, base.tip))) return base.tip;
  if (!floor || (await git.isAncestor(floor, change.from))) return change.from;
  const isBetween = (await git.isAncestor(change.from, floor)) && (await git.isAncestor(floor, base.tip));
  return isBetween ? floor : base.tip;
}

/** A branch of that name which is someone else's, or an earlier pull request's, is left alone. */
async function branchFor(
  { git, push }: Connection,
  task: Task,
  { change }: Place,
): Promise<{ branch: string; tip?: string; known?: Known }> {
  const [{ branch: recorded } = {}, last] = [task.onCodeHost, lastPush(task)];
  if (recorded && last) return { branch: recorded, tip: await push.tip(recorded), known: last };
  for (let number = 1; ; number++) {
    const branch = `${branchOf(task)}${number > 1 ? `-${number}` : ''}`;
    const tip = await push.tip(branch);
    const known = tip && !task.merged ? await sharedHistory(git, tip, change) : undefined;
    if (!tip || known) return { branch, tip, known };
  }
}
