// GitLab marks a draft in its title. nightq does the same on GitHub, where a plan has no drafts.

import { oneLine } from '../text/plain.ts';

const MARK = /^(?:draft:|\[draft\]|\(draft\))/i;

/** Both hosts stop at about 255 characters. */
const LONGEST = 240;

export const isMarked = (title: string): boolean => MARK.test(title);

export const unmarked = (title: string): string => title.replace(MARK, '').trimStart();

/** A title that only happens to begin like a draft's gets quotation marks. */
export const titleFor = (title: string, draft: boolean): string =>
  (draft ? 'Draft: ' : '') + oneLine(title, LONGEST).replace(MARK, '"$&"');
