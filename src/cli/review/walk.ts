// Goes from task to task, as the keys say.

import { accept } from '../../operations/accept.ts';
import type { Directory } from '../../state/directory.ts';
import { messageOf } from '../../state/errors.ts';
import type { Screen } from '../../terminal/screen.ts';
import type { ReviewItem } from '../../views/review.ts';
import { ACTIONS, showDiff } from './actions.ts';
import { KEYS, page } from './page.ts';

/** `again` shows the same task afresh, since it may have changed. */
interface Turn {
  to: 'next' | 'back' | 'again' | 'quit';
  said?: string[];
  problem?: string;
}

export interface Walk {
  hasEnded: boolean;
  /** What was done to tasks, besides accepting them. */
  said: string[];
}

export async function walk(
  dir: Directory,
  screen: Screen,
  ids: readonly string[],
  itemOf: (id: string) => Promise<ReviewItem | undefined>,
): Promise<Walk> {
  const said: string[] = [];
  let message = '';
  for (let index = 0; index < ids.length; ) {
    const item = await itemOf(ids[index] ?? '');
    const turn: Turn = item
      ? await show(dir, screen, item, `${index + 1} of ${ids.length}`, message).catch((error: unknown) => ({
          to: 'again',
          problem: messageOf(error),
        }))
      : { to: 'next' };
    if (turn.to === 'quit') return { hasEnded: false, said };
    said.push(...(turn.said ?? []));
    message = turn.problem ?? turn.said?.[0] ?? '';
    index = Math.max(0, index + { next: 1, back: -1, again: 0 }[turn.to]);
  }
  return { hasEnded: true, said };
}

async function show(dir: Directory, screen: Screen, item: ReviewItem, place: string, message: string): Promise<Turn> {
  for (let scroll = 0; ; ) {
    const { lines, most } = page(item, place, { rows: screen.rows, scroll, message });
    screen.draw(lines);
    const key = await screen.key();
    const decision = item.may.find((each) => KEYS[each] === key);
    if (decision) {
      const said = await ACTIONS[decision](dir, item, screen);
      return { to: said ? 'next' : 'again', said };
    }
    if (key === 's' && item.row.accepted) await accept(dir, item.row.taskId, { withdraw: true });
    if (key === 's' || key === 'right') return { to: 'next' };
    if (key === 'b' || key === 'left') return { to: 'back' };
    if (['q', 'ctrl-c', 'ctrl-d'].includes(key)) return { to: 'quit' };
    if (key === 'a') return { to: 'again', problem: 'It cannot land as it is, so it cannot be accepted.' };
    if (key === 'd' && item.diffs.length > 0) await showDiff(dir, item, screen);
    const screenful = screen.rows - 5;
    const steps: Record<string, number> = {
      down: 1,
      j: 1,
      up: -1,
      k: -1,
      space: screenful,
      pagedown: screenful,
      pageup: -screenful,
    };
    scroll = Math.max(0, Math.min(most, scroll + (steps[key] ?? 0)));
  }
}
