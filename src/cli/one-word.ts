const QUOTED = `"(.*?)"|'(.*?)'|“(.*?)”`;

/**
 * Gemini CLI passes everything after a custom command as one word, with its quotes still in it.
 * This turns `coder-agent "add tests" --review` back into arguments. Nothing in the prompt is interpreted.
 */
export function splitOneWord(args: string[]): string[] {
  const [command, word = '', ...rest] = args;
  const [, agent, text] = word.trim().match(/^([^\s-]\S*)\s+(.+)$/s) ?? [];
  if (command !== 'start' || !agent || !text || (rest[0] !== undefined && !rest[0].startsWith('--'))) return args;
  const quoted = text.match(new RegExp(`^(?:${QUOTED})(\\s+--\\w.*)?$`, 's'));
  const inner = quoted?.[1] ?? quoted?.[2] ?? quoted?.[3];
  const flags = [...(quoted?.[4] ?? '').matchAll(new RegExp(`${QUOTED}|\\S+`, 'g'))].map(
    (match) => match[1] ?? match[2] ?? match[3] ?? match[0],
  );
  // In `"a" or "b"` the quotes at the two ends are not a pair.
  const isPair = inner !== undefined && !new RegExp(`^[^${text[0]}]*[^\\s\\\\]${text[0]}\\s`).test(inner);
  return [command, ...(isPair ? flags : []), ...rest, '--', agent, isPair ? inner : text];
}
