// Plain Markdown, such as TODO.md: one task for each top-level item, with all that is nested in it.

import { aside, done, type Item, type LeftOut, type List } from './item.ts';
import { type Bullet, boxesIn, CANCELLED, hasBox, itemOf, type Outline, sharedNotes, under } from './outline.ts';

export function readPlain(outline: Outline): List {
  const bullets = outline.bullets.filter(({ text }) => text);
  const isNote = (bullet: Bullet): boolean => !hasBox(bullet) && bullet.headings.at(-1)?.meaning === 'notes';
  // A file that is all notes is a list with an unlucky title.
  const hasNotes = bullets.some((bullet) => !isNote(bullet) && (bullet.box || !itemOf(bullet).leftOut));
  const boxed = bullets.filter((bullet) => hasBox(bullet) && bullet.headings.at(-1)?.meaning !== 'done');
  const withBoxes = new Set(boxed.map(({ headings }) => headings.at(-1)));
  const isListOfBoxes = boxed.length * 2 > bullets.length;

  const leftOut = (bullet: Bullet): LeftOut | undefined => {
    const heading = bullet.headings.at(-1);
    if (bullet.box) return bullet.box === 'dash' ? CANCELLED : undefined;
    if (hasBox(bullet))
      return boxesIn(bullet.children).every(({ box }) => box === 'ticked')
        ? done('all its boxes are ticked')
        : undefined;
    if (!heading) return undefined;
    if (hasNotes && isNote(bullet)) return aside(`a note, ${under(heading)}`);
    const isProse = isListOfBoxes && !withBoxes.has(heading) && heading.meaning !== 'work';
    return isProse ? aside(`${under(heading)}, with no box, in a list whose tasks have boxes`) : undefined;
  };
  const context = hasNotes ? sharedNotes(outline) : undefined;
  return {
    format: 'Markdown',
    items: bullets.map((bullet): Item => ({ ...itemOf(bullet, leftOut(bullet)), context })),
  };
}
