import { identify } from '../process/identity.ts';
import { idsOf } from '../state/batch.ts';
import type { Directory } from '../state/directory.ts';
import { InputError, Refusal } from '../state/errors.ts';
import type { Reply } from '../state/requests.ts';
import { lastStop } from '../state/run-state.ts';
import { findId } from '../views/find.ts';
import { type Landed, landed } from '../views/landed.ts';
import type { BatchOptions } from './batch.ts';
import { type Origin, originFromEnvironment, refuseInsideTask } from './origin.ts';
import { askSigning, type SigningOptions } from './signing.ts';

export interface MergeReadyOptions extends SigningOptions, Pick<BatchOptions, 'onProgress'> {
  /** Taken too, although they are not ready. */
  ids?: readonly string[];
  except?: readonly string[];
  /** Only the tasks that the user has accepted. */
  accepted?: boolean;
  origin?: Origin;
}

/** The base may move while it is being tested, and is then tested again. */
const MOST_ROUNDS = 4;

/** Lands the current branch's ready tasks, as a tree that has passed verify. */
export async function mergeReady(dir: Directory, options: MergeReadyOptions = {}): Promise<Landed> {
  const { origin = originFromEnvironment(), accepted, onProgress } = options;
  const [named = [], except = []] = [options.ids, options.except].map((typed = []) => [
    ...new Set(typed.map((id) => findId(dir, id))),
  ]);
  const both = named.find((id) => except.includes(id));
  if (both) throw new InputError(`Task ${both} is both named and left out. Give it once.`);
  refuseInsideTask(origin, 'merge');

  const request = { type: 'merge-ready', named, except, accepted, caller: identify(process.pid) } as const;
  const stop = lastStop(dir);
  let reply: Reply = { taskIds: [], remarks: [] };
  for (let rounds = 0; dir.exists(); rounds++) {
    const since = Date.now();
    reply = await askSigning(dir, { ...request, round: reply.building?.round }, options);
    if (!reply.building) break;
    if (rounds === MOST_ROUNDS)
      throw new Refusal(
        'Your branch or its tasks kept changing while they were tested. Nothing was merged. Merge again.',
      );
    const { followBatchWork } = await import('./batch.ts');
    await followBatchWork(dir, idsOf([reply.building]), { onProgress, since, stop });
  }
  return landed(dir, reply, { named, except, accepted });
}
