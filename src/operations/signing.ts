import { findRepository } from '../git/repository.ts';
import type { Directory } from '../state/directory.ts';
import { messageOf, Refusal } from '../state/errors.ts';
import type { Reply, Request } from '../state/requests.ts';
import { ask } from './ask.ts';

export interface SigningOptions {
  /** A person is at this terminal, and can type a passphrase. */
  attended?: boolean;
}

const MOST_TRIES = 3;

/** Asks for a merge and, where the user's commits are signed, signs its commits in this process. */
export async function askSigning(
  dir: Directory,
  request: Extract<Request, { type: 'merge' | 'merge-ready' }>,
  { attended = false }: SigningOptions,
): Promise<Reply> {
  let reply = await ask(dir, request);
  let failure: string | undefined;
  for (let tries = 0; reply.unsigned; tries++) {
    const repository = await findRepository(dir.project);
    if (!repository || tries === MOST_TRIES)
      throw new Refusal('Your branch kept moving while the commits were signed. Nothing was changed. Merge again.');
    const { signCopies } = await import('../git/sign.ts');
    const signed = await signCopies(repository.git, reply.unsigned, attended).catch((error: unknown) => {
      failure = messageOf(error);
      return [];
    });
    reply = await ask(dir, { ...request, signed, ...(reply.building && { round: reply.building.round }) });
  }
  const remark = `These commits are unsigned, since signing failed: ${failure}. To sign them, mend that, run \`agents merge --undo\`, and merge again.`;
  return failure && reply.taskIds.length > 0 ? { ...reply, remarks: [...reply.remarks, remark] } : reply;
}
