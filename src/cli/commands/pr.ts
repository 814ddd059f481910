import { type HostOptions, openPullRequests, syncPullRequests } from '../../operations/pull-requests.ts';
import { InputError } from '../../state/errors.ts';
import { readTask } from '../../state/task-file.ts';
import { print, printJson, tell } from '../../terminal/print.ts';
import { whenItStarts } from '../../views/when-it-starts.ts';
import type { Call } from '../call.ts';
import { isAttended } from '../input.ts';

export async function pr({ dir, args, flags }: Call<{ ready?: boolean; sync?: boolean; again?: boolean }>) {
  const { ready, sync, again, json } = flags;
  if (sync && (ready || again || args.length > 0))
    throw new InputError('--sync reads back every pull request, so it takes no task: agents pr --sync');
  const say = json ? tell : print;
  const options: HostOptions = {
    attended: isAttended(),
    onOutcome: ({ did, message }) => say(message, did === 'refused' || did === 'closed' ? 'yellow' : undefined),
  };
  const outcomes = await (sync
    ? syncPullRequests(dir, options)
    : openPullRequests(dir, { ...options, ids: args, ready, again }));
  if (outcomes.length === 0) tell(sync ? 'There is nothing new on the code host.' : 'Nothing is ready.');
  const revised = outcomes.find(({ did }) => did === 'revised');
  if (revised) tell(`${whenItStarts(dir, readTask(dir, revised.taskId))} Afterwards, push it with: agents pr --sync`);
  if (json) printJson(outcomes);
  if (outcomes.some(({ did }) => did === 'refused' || (did === 'waiting' && args.length > 0))) process.exitCode = 1;
}
