// Breaks code by changing one operator or constant.
import { Script } from 'node:vm';
import { digest } from './cache.mjs';
import { runSuite } from './suite.mjs';

const SWAPS = [
  [' === ', ' !== '],
  [' !== ', ' === '],
  [' && ', ' || '],
  [' || ', ' && '],
  [' < ', ' >= '],
  [' > ', ' <= '],
  [' + 1', ' - 1'],
  [' - 1', ' + 1'],
  ['if (!', 'if ('],
  ['= true', '= false'],
  ['= false', '= true'],
  ['return true', 'return false'],
  ['return false', 'return true'],
];

function mutations(project, tree) {
  const inLine = (file) => (text, index) =>
    /^\s*(\/\/|\/?\*)/.test(text)
      ? []
      : SWAPS.filter(([from]) => text.includes(from)).map(([from, to]) => ({ file, line: index + 1, from, to }));
  return Object.keys(tree)
    .filter((file) => project.source.test(file))
    .flatMap((file) => tree[file].split('\n').flatMap(inLine(file)));
}

export function mutated(tree, { file, line, from, to }) {
  const lines = tree[file].split('\n');
  return { ...tree, [file]: lines.with(line - 1, lines[line - 1].replace(from, to)).join('\n') };
}

function parses(code) {
  try {
    return Boolean(new Script(code));
  } catch {
    return false;
  }
}

/** Yields the mutations that make this tree's own suite fail, in an order that depends only on the seed. */
export async function* breaks(project, tree, seed) {
  const shuffled = mutations(project, tree)
    .map((mutation) => ({ mutation, rank: digest([seed, mutation]) }))
    .sort((a, b) => (a.rank < b.rank ? -1 : 1));
  for (const { mutation } of shuffled) {
    const broken = mutated(tree, mutation);
    if (!parses(broken[mutation.file])) continue;
    const { passed, hung } = await runSuite(broken);
    if (!passed && !hung) yield mutation;
  }
}
