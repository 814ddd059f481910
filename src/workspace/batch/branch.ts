import type { Repository } from '../../git/repository.ts';
import type { Task } from '../../state/task.ts';
import { refOf } from '../ancestry.ts';
import type { Reader } from '../context.ts';
import { checkedOutByUser } from '../locate.ts';

/** Whether the user has committed to a batch's branch or has it checked out, so that it must be neither moved nor deleted. */
export async function isUsersNow(reader: Reader, { git }: Repository, batch: Task): Promise<boolean> {
  const tip = batch.branch && (await git.commit(refOf(batch)));
  if (!tip) return false;
  return (tip !== batch.head && tip !== batch.movingFrom) || (await checkedOutByUser(reader, batch)) !== undefined;
}
