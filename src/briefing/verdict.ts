import type { Attempt } from '../state/attempt.ts';
import { afterLabel, linesOf } from '../text/labels.ts';

export const VERDICT_FORMAT =
  'The last line of your answer must be exactly "VERDICT: APPROVED" or "VERDICT: REJECTED", without the quotes.';

export const NO_VERDICT = 'its answer did not end with a verdict';

const LABEL = '(?:(?:final|overall|my|review) )?verdict';
const DECORATION = /<\/?\w+>|[*`#>"“”[\]]|^\s*[-=~]{3,}|\p{Extended_Pictographic}|\ufe0f/gu;

const APPROVES = /^(?:approved?|accept(?:ed)?|lgtm|pass(?:ed)?(?=\W*$))\b/;
const REJECTS =
  /^(?:reject(?:ed)?|request(?:ed|ing|s)? changes?|changes? (?:requested|required|needed)|needs? (?:work|changes?|fixes|revisions?)|(?:not|do not) (?:approved?|accept(?:ed)?)|fail(?:ed)?)\b/;
/** After an approval, these take it back or make it depend on something. */
const RESERVATION =
  /\?|^\w+\W*(?:when|after|or|but|except)\b|^\w+ *[/|]|\b(?:if|once|unless|until|pending|provided|assuming|subject to|condition\w*|reservations?|must|needs?|required|block\w+|before merg\w+|not (?:merge|ready|approved)|with (?:\w+ )?(?:changes|fixes)|reject\w*|request\w* changes|changes requested)\b/;
/** These only say that there is none. */
const NO_RESERVATION =
  /(?:\bbut )?\b(?:no|non|not|none|nothing|without)(?: \w+){0,2}? (?:required|requested|needed|block\w+|reservations?)\b/g;

const bare = (text: string): string =>
  text.replace(DECORATION, '').replace(/[_-]/g, ' ').replace(/\s+/g, ' ').trim().toLowerCase();

/** The last `VERDICT:` line. One in a code fence may be quoted from the diff, so it counts only if it ends the answer. */
function findVerdict(answer: string): { words: string; lines: number[] } | undefined {
  const lines = linesOf(answer);
  const filled = lines.flatMap(({ text }, index) => (bare(text) ? index : []));
  for (const index of filled.toReversed()) {
    const { text = '', fenced } = lines[index] ?? {};
    const rest = afterLabel(text, LABEL);
    if (rest === undefined) continue;
    const last = bare(rest) ? index : (filled.find((other) => other > index) ?? index);
    if (fenced && last !== filled.at(-1)) continue;
    return { words: bare(rest) || bare(lines[last]?.text ?? ''), lines: [index, last] };
  }
  return undefined;
}

/** Any spelling that has only one meaning. */
export function readVerdict(answer: string): Attempt['verdict'] {
  const { words = '' } = findVerdict(answer) ?? {};
  if (REJECTS.test(words))
    return /^[\w ]*\?|(?:\bor|[/|]) *(?:verdict: )?approved?\b/.test(words) ? undefined : 'rejected';
  return APPROVES.test(words) && !RESERVATION.test(words.replace(NO_RESERVATION, '')) ? 'approved' : undefined;
}

/** With `keepAside`, a verdict that has a remark on its line stays. */
export function withoutVerdict(answer: string, { keepAside = false } = {}): string {
  const found = findVerdict(answer);
  const hasAside = keepAside && /\w/.test(found?.words.replace(APPROVES, '').replace(REJECTS, '') ?? '');
  const kept = linesOf(answer).filter((_, index) => hasAside || !found?.lines.includes(index));
  return kept.map(({ text }) => text).join('\n');
}
