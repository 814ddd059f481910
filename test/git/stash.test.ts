import { expect, test } from 'vitest';
import { complete, createRepository, filesOn, prune, refused, reported, rewrite, WORKER } from '../support/branches.ts';

test('work that an agent stashed is named, and keeps its task from being ready until the user sees to it', async () => {
  const p = createRepository({ settings: { parallel: 1 } });
  p.write('README.md', 'my own\n');
  p.git('stash');
  const stash = (flags = '') => `echo hidden >> README.md; git stash -q ${flags}; touch x`;
  const stashers = {
    plain: stash(),
    untracked: 'touch hidden; git stash push -qu -m "for later"; touch x',
    switched: `git switch -qc mine; ${stash()}`,
    detached: `git switch -q --detach; ${stash()}`,
  };
  await complete(p, {
    ...stashers,
    child: { script: 'touch y', after: ['plain'] },
    popped: `${stash()}; git stash pop`,
    applied: `touch new; ${stash('-u')}; git stash apply`,
    innocent: 'touch x',
  });

  const report = await reported(p);
  for (const id of [...Object.keys(stashers), 'child']) {
    expect(report[id], id).toMatchObject({
      group: 'attention',
      why: expect.stringMatching(/stashed as stash@\{\d\}$/),
    });
    expect(await refused(p, 'merge', id)).toContain('stashed');
  }
  for (const id of ['popped', 'applied', 'innocent']) expect(report[id].group, id).toBe('ready');
  expect(await prune(p)).toEqual([]);

  p.git('-C', 'agents/workspace/untracked', 'stash', 'pop', report.untracked.why.match(/stash@.*/)[0]);
  rewrite(p, 'untracked', '');
  await p.ok('revise', 'untracked', '--wait');
  await p.ok('merge', 'untracked');
  expect(filesOn(p, 'main')).toEqual(['README.md', 'hidden', 'x']);
});

test('the next holder is told of what the last one stashed', async () => {
  const p = createRepository({ providers: { a: 'touch half; git stash -qu; limit', b: WORKER } });
  await complete(p, { t: 'git stash pop; touch rest' });
  expect(p.briefing('t', 2)).toMatch(/# Do this first\n\n.*in git's stash, as stash@\{0\}/);
  expect((await reported(p)).t).toMatchObject({ group: 'ready', diff: { files: 2 } });
});
