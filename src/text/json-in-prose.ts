export type Fields = Record<string, unknown>;

/** Each costs a pass over the rest of the text, and an answer's own object comes last. */
const MOST_STARTS = 1000;

/**
 * The JSON objects in a model's answer, fenced or not, in order. Those inside a `wanted` one are part of it.
 * Text that begins as an object and is not one comes with its `error`.
 */
export function* objectsIn(
  answer: string,
  wanted: (value: Fields) => boolean = () => true,
): Generator<{ text: string; value?: Fields; error?: unknown }> {
  let end = 0;
  for (const { index } of [...answer.matchAll(/\{\s*"/g)].slice(-MOST_STARTS)) {
    if (index < end) continue;
    const text = balanced(answer.slice(index));
    try {
      const value: Fields = JSON.parse(text);
      if (!wanted(value)) continue;
      end = index + text.length;
      yield { text, value };
    } catch (error) {
      yield { text, error };
    }
  }
}

/** Up to the brace that closes the first one. */
function balanced(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/gs)) {
    depth += token === '{' ? 1 : token === '}' ? -1 : 0;
    if (depth === 0) return text.slice(0, index + 1);
  }
  return text;
}
