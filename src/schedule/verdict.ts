import type { Attempt } from '../state/task.ts';

/** Only the last line counts, and it must be the verdict alone, give or take Markdown and letter case. */
export function readVerdict(answer: string): Attempt['verdict'] {
  const lines = answer
    .split('\n')
    .map((line) => line.replace(/[*_`#>~]|^\s*[-+] |^-{3,}|\p{Extended_Pictographic}|\ufe0f/gu, '').trim());
  const word = lines.findLast(Boolean)?.match(/^verdict\s*:\s*(approved|rejected)\s*[.!]?$/i)?.[1];
  return word === undefined ? undefined : word.toLowerCase() === 'approved' ? 'approved' : 'rejected';
}
