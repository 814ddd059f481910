// Ralph's fix_plan.md. Ralph works down its boxes in one folder, so each is built on the one before.

import path from 'node:path';
import { aside, type List, oneByOne } from './item.ts';
import { boxesIn, CANCELLED, headingThatMeans, itemOf, notesIn, type Outline, sharedNotes, under } from './outline.ts';
import { readPlain } from './plain.ts';

export const isRalphPlan = ({ headings: [title] }: Outline, file: string): boolean =>
  /^@?fix[_-]plan\.md$/i.test(path.basename(file)) || /^ralph fix plan\b/i.test(title?.text ?? '');

export function readRalphPlan(outline: Outline): List {
  const boxes = boxesIn(outline.bullets).filter(({ text }) => text);
  const context = sharedNotes(outline);
  const tasks = boxes.map((bullet) => {
    const optional = headingThatMeans(bullet, 'optional');
    return { ...itemOf(bullet, bullet.box === 'dash' ? CANCELLED : optional && aside(under(optional))), context };
  });
  // The first plans of this kind were plain bullets.
  const items = boxes.length > 0 ? [...tasks, ...notesIn(outline)] : readPlain(outline).items;
  oneByOne(items);
  return { format: 'Ralph', items };
}
