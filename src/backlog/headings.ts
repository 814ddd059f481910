// What a heading says of the items under it. Only a whole phrase counts: "Done" does, and "Completed orders page" does not.

export type Meaning = 'done' | 'rejected' | 'postponed' | 'optional' | 'notes' | 'work';

const THINGS = '(?: (?:tasks?|items?|work|features?|ideas?|things|stuff|goals?|issues|bugs|fixes|todos?|list))?';
const WHEN =
  '(?: (?:for now|so far|yet|ever|recently|today|yesterday|(?:this|last) \\w+|(?:(?:in|on|for) )?(?:v|q|version |sprint )?\\d[\\d ]*))?';
const WONT = '(?:wont|will not|will never|never|not|dont|do not|shall not|must not|should not)';
const DO = '(?:do|doing|fix|fixing|build|building|add|adding|implement|implementing|support|be done|be doing|happen)';

const PHRASES: [Meaning, string][] = [
  [
    'done',
    '(?:(?:recently|already|all|previously|what is|whats) )?(?:done|completed?|finished|shipped|released|implemented|fixed|resolved|closed|delivered)|archived?',
  ],
  [
    'rejected',
    `(?:explicitly |deliberately |intentionally )?(?:not planned|not planning|no longer planned|not on the roadmap|out of scope|not in scope|(?:non|anti) ?(?:goals?|features?))|` +
      `(?:ideas |things )?(?:we (?:have )?)?(?:rejected|declined|dropped|abandoned|cancell?ed|discarded|scrapped|turned down|decided against|ruled out)|obsolete|never|wontfix|wontdo|donts|` +
      `(?:(?:what|things|ideas|features)(?: that)? )?(?:(?:we|i|it|this project)(?: are|re| am|m|ll)? )?${WONT} (?:to |going to )?${DO}(?: these| this)?`,
  ],
  [
    'postponed',
    'on hold|icebox|postponed|deferred|parked|parking lot|someday(?: maybe)?|maybe(?: later)?|not now|blocked',
  ],
  [
    'optional',
    'optional(?: enhancements| improvements)?|future(?: enhancements| improvements| considerations| plans)?|nice to haves?|stretch',
  ],
  [
    'notes',
    '(?:(?:general|implementation|technical|important|other) )?notes?|legend|context|background|references?|links|resources|see also|guidelines|(?:guiding |design )?principles|conventions|constraints|learnings|lessons learned|definition of done',
  ],
  [
    'work',
    'to ?dos?|tasks|bugs|fixes|(?:known |open )?issues|features|backlog|next(?: up| steps)?|up next|now|tonight|later|open|pending|remaining|planned|doing|in progress|not done|(?:high|medium|low)(?: priority)?',
  ],
];

const PATTERNS = PHRASES.map(([meaning, phrase]) => [meaning, new RegExp(`^(?:${phrase})${THINGS}${WHEN}$`)] as const);

/** A heading may have several parts, as in "Phase 2: Search (done)". */
export function meaningOf(heading: string): Meaning | undefined {
  const parts = heading
    .normalize('NFKC')
    .toLowerCase()
    .replace(/['’]/g, '')
    .split(/[():|[\]–—]| - /);
  const found = parts.map(meaningOfPart);
  return PATTERNS.find(([meaning]) => found.includes(meaning))?.[0];
}

/** "Done & dusted" is done, but "Tags & notes" and "Done and to do" are subjects. */
function meaningOfPart(part: string): Meaning | undefined {
  const [first, ...rest] = part.split(/[,/&]| and | or /).map((phrase) => {
    const words = phrase.replace(/[^\p{L}\p{N}]+/gu, ' ').replace(/^[\d ]+| $/g, '');
    return PATTERNS.find(([, pattern]) => pattern.test(words))?.[0];
  });
  if (rest.includes('work')) return first === 'optional' || first === 'rejected' ? first : 'work';
  return first === 'notes' && rest.includes(undefined) ? undefined : first;
}
