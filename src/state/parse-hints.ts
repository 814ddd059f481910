/** What copying, pasting and old editors do to a file, and which its parser reports as something else. */
const HINTS: [RegExp, string][] = [
  [/^\s*```/, 'Remove the ``` lines around it.'],
  [/\r(?!\n|$)/, 'Its lines end in CR alone. Save it with LF line endings.'],
  [/[“”‘’]/, 'Use straight quotes.'],
  [/[^\S\t\n\r ]|\u200b/, 'Retype the spaces there: one is a no-break or invisible space.'],
];

/** Advice for the text at which a parser stopped, if it shows such a slip. */
export const parseHint = (text: string): string | undefined => HINTS.find(([pattern]) => pattern.test(text))?.[1];
