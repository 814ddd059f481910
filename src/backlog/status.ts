// The words that trackers use for an item's state and its priority.

import { aside, done, type LeftOut } from './item.ts';

const OPEN =
  /^(open|pending|to ?do|new|ready( (for|to) (dev\w*|work|start|do))?|backlog|planned|next|not started|started|in progress|doing|wip|active|reopened)$/;
const DONE = /^(done|completed?|closed|finished|resolved|shipped|tombstone)$/;

const bare = (status: string): string =>
  status
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, ' ')
    .trim();

/** A word that is not known here may mean anything, so its item is not queued. */
export function byStatus(status: string | null | undefined): LeftOut | undefined {
  if (!status?.trim()) return undefined;
  const word = bare(status);
  return OPEN.test(word) ? undefined : (DONE.test(word) ? done : aside)(`the status is "${status}"`);
}

export const isBlocked = (status: string | null | undefined): boolean => bare(status ?? '') === 'blocked';

const PRIORITIES: Record<string, number> = { critical: 0, urgent: 0, high: 1, medium: 2, low: 3 };

/** Lowest first. One that is not given is in the middle. */
export const rankOf = (priority: string | null | undefined): number => {
  const word = bare(priority ?? '');
  return Object.hasOwn(PRIORITIES, word) ? Number(PRIORITIES[word]) : Number(word.match(/^p?(\d+)$/)?.[1] ?? 2);
};
