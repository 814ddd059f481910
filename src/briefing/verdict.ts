import type { Attempt } from '../state/attempt.ts';
import { plain } from '../text/plain.ts';

export const VERDICT_FORMAT =
  'The last line of your answer must be exactly "VERDICT: APPROVED" or "VERDICT: REJECTED", without the quotes.';

export const NO_VERDICT = 'its answer did not end with a verdict';

/** Emphasis, headings, quotes, bullets, rules, fences and emoji. Not `~~`: a verdict that is struck out is none. */
const DECORATION = /<\/?\w+>|[*_`#>"“”[\]]|^\s*(?:[-+]|\d+[.)]) |^\s*[-=~]{3,}|\p{Extended_Pictographic}|\ufe0f/gu;

/** Only the last line counts, and it must be the verdict alone, give or take Markdown and letter case. */
export function readVerdict(answer: string): Attempt['verdict'] {
  const lines = plain(answer)
    .split('\n')
    .map((line) => line.replace(DECORATION, '').trim());
  const word = lines.findLast(Boolean)?.match(/^verdict\s*:\s*(approved|rejected)\s*[.!]?$/i)?.[1];
  return word === undefined ? undefined : word.toLowerCase() === 'approved' ? 'approved' : 'rejected';
}

export const withoutVerdict = (answer: string): string =>
  answer.slice(0, answer.search(/^.*verdict(?![\s\S]*verdict)/im));
