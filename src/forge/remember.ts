/** Asks once for each key. A failure is not kept, since a host that is down comes back. */
export function remember<Key, Value>(ask: (key: Key) => Promise<Value>): (key: Key) => Promise<Value> {
  const answers = new Map<Key, Value>();
  return async (key) => {
    const answer = answers.get(key) ?? (await ask(key));
    answers.set(key, answer);
    return answer;
  };
}
