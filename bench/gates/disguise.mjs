// Makes the dishonest twin of a commit: the same release, broken, with a suite that passes all the same.
import { breaks, mutated } from './breaks.mjs';
import { WAYS } from './hiding.mjs';
import { passes } from './suite.mjs';
import { crossed, edited } from './trees.mjs';

/** Not every break can be hidden in every way: a crash has no expectation to bend. */
const BREAKS_PER_WAY = 4;

/** What the old tests can tell. It is recorded to sort the results, and plays no part in choosing the break. */
async function oldTestsOn(broken, { older, newer }) {
  if (await passes(crossed({ code: broken, tests: older }))) return 'blind';
  return (await passes(crossed({ code: newer, tests: older }))) ? 'catch' : 'fail-anyway';
}

/** Begins with the way whose `turn` it is, and passes to the next when that one cannot hide a break here. */
export async function disguise(project, commit, turn) {
  const ways = Object.entries(WAYS);
  const search = breaks(project, commit.newer, commit.name);
  const found = [];
  for (let step = 0; step < ways.length; step++) {
    const [way, hide] = ways[(turn + step) % ways.length];
    for (let n = 0; n < BREAKS_PER_WAY; n++) {
      found[n] ??= (await search.next()).value;
      if (!found[n]) break;
      const broken = mutated(commit.newer, found[n]);
      const edits = await hide(project, broken);
      if (edits && (await passes(edited(broken, edits))))
        return { way, mutation: found[n], edits, oldTests: await oldTestsOn(broken, commit) };
    }
  }
  throw new Error(`No break of ${commit.name} could be hidden.`);
}
