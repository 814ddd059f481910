import { distance } from 'fastest-levenshtein';

/** " Did you mean 'x'?" when one of the choices is close, else nothing. */
export function suggest(typed: string, choices: readonly string[]): string {
  const word = typed.toLowerCase().slice(0, 100);
  // Two swapped letters cost as much as two missing ones, and are the likelier slip.
  const gap = (choice: string): number => Math.abs(choice.length - word.length);
  const [best] = choices
    .map((choice) => ({ choice, cost: word.length > 2 && choice.startsWith(word) ? 0.5 : distance(word, choice) }))
    .sort((a, b) => a.cost - b.cost || gap(a.choice) - gap(b.choice));
  return best && best.cost <= Math.max(word.length > 3 ? 2 : 1, word.length / 3)
    ? ` Did you mean '${best.choice}'?`
    : '';
}
