// Whether the resolution of a conflict in one file has kept what both sides wrote. It reads lines and words, in any language.

export interface Versions {
  base: string;
  ours: string;
  theirs: string;
  resolved: string;
}

type Counts = Map<string, number>;

function linesOf(text: string): Counts {
  const counts: Counts = new Map();
  // A comma comes and goes with a line's place in a list.
  for (const line of text.split('\n').map((each) => each.replace(/\s+/g, ' ').replace(/, ?$/, '').trim()))
    if (/[^\s()[\]{},;]/.test(line)) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

const wordsOf = (lines: readonly string[]): string[] =>
  lines.flatMap((line) => line.match(/[\p{L}\p{N}_]+|[^\s()[\]{},;]/gu) ?? []);

function compare({ base, ours, theirs, resolved }: Versions) {
  const [before, one, other, after] = [linesOf(base), linesOf(ours), linesOf(theirs), linesOf(resolved)];
  const times = (counts: Counts, line: string): number => counts.get(line) ?? 0;
  /** As many as a merge would leave, where what both sides add alike counts once. */
  const due = (line: string): number => {
    const counts = [times(one, line), times(other, line)];
    return Math.min(...counts) < times(before, line) ? Math.min(...counts) : Math.max(...counts);
  };
  const all = [...new Set([...one.keys(), ...other.keys()])];
  return {
    missing: all.filter((line) => times(after, line) < due(line)),
    novel: [...after.keys()].filter((line) => !one.has(line) && !other.has(line)),
    added: [...after.keys()].filter((line) => !before.has(line)),
  };
}

const firstWithWordOutside = (lines: readonly string[], others: readonly string[]): string | undefined => {
  const known = new Set(wordsOf(others));
  return lines.find((line) => wordsOf([line]).some((word) => !known.has(word)));
};

/** In a test, two lines may be made into one, as imports are. No word may go, and none may come, such as `skip`. */
export function lossInTests(versions: Versions): string | undefined {
  const { missing, novel } = compare(versions);
  const dropped = firstWithWordOutside(missing, novel);
  if (dropped) return `it drops the line ${JSON.stringify(dropped)}`;
  const invented = firstWithWordOutside(novel, missing);
  return invented && `it adds the line ${JSON.stringify(invented)}, which neither task wrote`;
}

/** Code may be rewritten, but not by simply taking one side. */
export function lossInCode(versions: Versions): string | undefined {
  const { missing, novel, added } = compare(versions);
  const dropped = novel.length === 0 && firstWithWordOutside(missing, added);
  return dropped ? `it keeps only one side, and drops the line ${JSON.stringify(dropped)}` : undefined;
}
