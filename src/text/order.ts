/**
 * Keeps the order given, except that each thing comes after all that it needs. If some need each other, it gives that
 * cycle instead, with its first member again at the end. It does not recurse, since a chain may be thousands long.
 */
export function needsFirst<T>(
  things: readonly T[],
  needsOf: (thing: T) => readonly T[],
): { order: T[] } | { cycle: T[] } {
  const placed = new Set<T>();
  for (const first of things) {
    const path = [{ thing: first, needs: needsOf(first).values() }];
    const onPath = new Set([first]);
    for (let last = path.at(-1); last; last = path.at(-1)) {
      const { done, value: next } = last.needs.next();
      if (done) {
        placed.add(last.thing);
        onPath.delete(last.thing);
        path.pop();
      } else if (onPath.has(next)) {
        const members = path.map(({ thing }) => thing);
        return { cycle: [...members.slice(members.indexOf(next)), next] };
      } else if (!placed.has(next)) {
        onPath.add(next);
        path.push({ thing: next, needs: needsOf(next).values() });
      }
    }
  }
  return { order: [...placed] };
}
