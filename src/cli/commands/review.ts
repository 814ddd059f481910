import { InputError } from '../../state/errors.ts';
import { print, tell } from '../../terminal/print.ts';
import { Screen } from '../../terminal/screen.ts';
import { count } from '../../text/amounts.ts';
import { reviewItem, tally, tasksToReview } from '../../views/review.ts';
import { whenItStarts } from '../../views/when-it-starts.ts';
import type { Call } from '../call.ts';
import { walk } from '../review/walk.ts';
import { landReady } from './merge.ts';

export async function review(call: Call): Promise<void> {
  const { dir } = call;
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new InputError(
      '`agents review` needs a terminal. Without one, read `agents report`, and land the night with `agents merge --ready`.',
    );
  const { ids, resolutions } = await tasksToReview(dir);
  if (ids.length === 0) return print('Nothing is ready, and no finished task needs you. See: agents report');

  const screen = new Screen();
  const { hasEnded, said } = await walk(dir, screen, ids, (id) => reviewItem(dir, id, resolutions)).finally(() =>
    screen.close(),
  );
  for (const line of said) print(line);
  const { accepted, pending } = await tally(dir, ids);
  if (said.length > 0 && pending > 0) tell(whenItStarts(dir));
  if (accepted === 0) print('Nothing was accepted, so nothing was merged.');
  else if (hasEnded) await landReady(call, { accepted: true });
  else
    print(
      `Nothing was merged. What you decided is kept, with ${count(accepted, 'task')} accepted. To go on: agents review`,
    );
}
