import { stripVTControlCharacters } from 'node:util';

/** Text that a terminal will show and not obey: no escape sequences, control codes or direction overrides. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replaceAll('\r\n', '\n')
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

/** The start of a text, on one line of at most `length` characters. */
export function oneLine(text: string, length = 200): string {
  const line = plain(text.trimStart().slice(0, length * 8))
    .replace(/\s+/g, ' ')
    .trim();
  const characters = [...line];
  return characters.length > length
    ? `${characters
        .slice(0, length - 1)
        .join('')
        .trimEnd()}…`
    : line;
}

const CUT = '\n[… cut; the whole text is in the log …]\n';

/** Keeps both ends, since conclusions and verdicts come last. */
export function cutMiddle(text: string, length: number, mark = CUT): string {
  if (text.length <= length) return text;
  const half = Math.floor((length - mark.length) / 2);
  return text.slice(0, half) + mark + text.slice(-half);
}

/** Names the first few of a list that may be long. */
export function someOf(names: readonly string[], most = 10): string {
  const more = names.length > most ? ` and ${names.length - most} more` : '';
  return names.slice(0, most).join(', ') + more;
}

/** One word of a shell command that a person will copy. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
