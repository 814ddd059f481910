import { isCopied } from '../../process/attempt-tree.ts';
import type { Launch } from '../../schedule/decide.ts';
import type { Attempt } from '../../state/attempt.ts';
import type { Directory } from '../../state/directory.ts';
import type { Context } from '../context.ts';
import { external } from './external.ts';
import { remote } from './remote.ts';
import type { Runner } from './runner.ts';
import { supervised } from './supervised.ts';

export const runnerOf = (attempt: Attempt): Runner =>
  attempt.host ? remote : attempt.external ? external : supervised;

export function runnerFor({ configuration }: Context, { host, claimant, entry }: Launch): Runner {
  if (host) return remote;
  return claimant || configuration.roster.get(entry?.provider ?? '')?.hostedBy ? external : supervised;
}

/** Whether anything still runs the attempt for this state directory. */
export const isHeld = (dir: Directory, id: string, attempt: Attempt): boolean =>
  !isCopied(dir, attempt) && runnerOf(attempt).isAlive(dir, id, attempt);
