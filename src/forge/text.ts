// Makes a model's or a stranger's text safe to publish. Backticks would not do: a squash turns a title and a body into a
// commit message, where Markdown protects nothing. So whatever a host would act on is split by a zero-width space, which
// works in any surroundings and leaves the text looking the same.

import { plain } from '../text/plain.ts';

const GAP = '\u200b';

/** They could carry words that no reader sees. The two joiners stay, since scripts and emoji need them. */
const INVISIBLE = /[^\P{Cf}\u200c\u200d]/gu;

const KEYWORD = /(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)(?![a-z])/gi;

/** After a keyword: an issue in any form (#1, a/b#1, GH-1, KEY-1, a URL, [issue:1]), or the end, where one may be added. */
const REFERENCE = /^[^a-z\d]*(?:$|(?:issues?[^a-z\d]+)?\S*(?:[#!/:]\d|\w-\d|:\/\/))/i;

/** Each match is followed by a gap. */
const ACTED_ON = [
  /@(?=\S|$)/g,
  /[#!](?=\d)/g,
  /\bG[HL]-(?=\d)/gi,
  // These would keep the checks from running.
  /\[(?=(?:skip|no)[ _-](?:ci|actions)\]|(?:ci|actions)[ _-]skip\])/gi,
  /skip-(?=checks)/gi,
];

const MARKUP = [
  // Tags and comments; images; links and their definitions; GitLab's [[…]]; entities, which can spell any of the above.
  /<(?=[a-z/!?]|$)/gi,
  /!(?=\[|$)/g,
  /\](?=[(:[]|$)/g,
  /\[(?=\[)/g,
  /&(?=#|\w+;)/g,
  /\\(?=`|$)/g,
];

const withGaps = (text: string, patterns: RegExp[]): string =>
  patterns.reduce((result, pattern) => result.replace(pattern, `$&${GAP}`), text);

const visible = (text: string): string => plain(text.replace(/\r\n?|[\u2028\u2029]/g, '\n')).replace(INVISIBLE, '');

function withoutEffects(text: string): string {
  const split = text.replace(KEYWORD, (word, at: number) => {
    const after = text.slice(at + word.length, at + word.length + 600);
    return REFERENCE.test(after.replace(/^[^a-z\d]+/i, (marks) => marks.slice(-1)))
      ? word[0] + GAP + word.slice(1)
      : word;
  });
  return withGaps(split, ACTED_ON);
}

/** For a title, or one line of a commit message. */
export function inertLine(text: string): string {
  return withoutEffects(visible(text).replace(/\s+/g, ' ').trim()).replace(/^\//, `${GAP}/`);
}

/** For a paragraph or a list item in a body. Lists, emphasis and inline code stay; nothing stays open at the end. */
export function inert(text: string): string {
  let fence: string | undefined;
  const lines = withoutEffects(visible(text).trim())
    .split('\n')
    .map((line) => {
      const [, marks, rest = ''] = /^\s*(`{3,}(?![^`]*`)|~{3,})(.*)$/.exec(line) ?? [];
      if (marks && (!fence || (marks.startsWith(fence) && !rest.trim()))) {
        // More than the name of a language is text, which must not be lost.
        const kept = /^[\w+#-]*$/.test(rest.trim()) ? '' : prose(rest);
        fence = fence ? undefined : marks;
        return kept;
      }
      // Each line of a block is code by itself, as a fence here could close one around it.
      return fence && line.trim() && !line.includes('`') ? `\`${withGaps(line, MARKUP)}\`  ` : prose(line);
    });
  return lines.join('\n').trim();
}

/** What would begin a quick action, a heading, a quotation, a rule, a table, a fence or one of GitLab's own blocks. */
const BLOCK = /^(?:[/#>=]|::|~~~|\+\+\+|;;;|[-*_|:\s]+$)/;

function prose(whole: string): string {
  const line = whole.trimEnd();
  const [markers = ''] = /^\s*(?:(?:[-*+]|\d{1,9}[.)])\s+)*/.exec(line) ?? [];
  const rest = line.slice(markers.length);
  const heading = /^#{1,6}\s+(\S.*)/.exec(rest)?.[1];
  const safe = closed(withGaps(heading ?? rest, MARKUP));
  const words = heading ? `**${safe}**` : safe;
  return markers + (BLOCK.test(words) ? GAP : '') + words;
}

/** A lone backtick would pair with one that comes after the text, and a formula can hide words. */
function closed(line: string): string {
  return line.replace(/(?<!`)(``?)(?!`)[^`]+\1(?!`)|\\[^`]|`+|\$/g, (found, span?: string) => {
    if (span || found.startsWith('\\')) return found;
    return found === '$' ? '\\$' : "'".repeat(found.length);
  });
}
