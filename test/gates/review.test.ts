import { expect, test } from 'vitest';
import { createRepository, filesOn, refused, reported, worktrees } from '../support/branches.ts';
import { createProject } from '../support/project.ts';

const APPROVES = 'echo "VERDICT: APPROVED"';
/** Writes when it may, and approves when it may not. */
const AUTHOR = `if [ "$AGENTS_ACCESS" = read-only ]; then ${APPROVES}; else echo try >> n; echo done; fi`;

test('the reviewer wrote none of the diff, reads all of it, and can add nothing', async () => {
  const p = createRepository({
    providers: {
      a: 'echo from-a > a.txt; exit 1',
      b: 'echo from-b > b.txt; echo done',
      c: `mark access "$AGENTS_ACCESS"; echo meddling > c.txt; ${APPROVES}`,
    },
  });
  const id = await p.start('add CSV export', '--review');
  await p.ok('wait', id);

  expect(p.story(id)).toEqual(['a error', 'b ok', 'c approved']);
  expect(p.marks('access')).toEqual(['read-only']);
  expect(p.briefing(id, 3)).toMatch(/add CSV export[\s\S]*\+from-a[\s\S]*\+from-b/);
  expect(p.task(id).result).toBe('done');
  expect(filesOn(p, `agents/${id}`)).toEqual(['README.md', 'a.txt', 'b.txt']);
  expect(worktrees(p)).toBe(0);
});

test('a rejection goes back to the author, and the repair passes both gates again', async () => {
  const p = createRepository({
    providers: {
      a: 'if grep -q "needs a header"; then echo header; else echo rows; fi > csv; echo done',
      b: `if grep -q "^+header"; then ${APPROVES}; else printf 'It needs a header.\\n\\n**Verdict:** rejected\\n'; fi`,
    },
  });
  p.queue('t', { review: true, verify: 'true' });
  await p.ok('wait', 't');
  expect(p.story('t')).toEqual(['a ok', 'verify ok', 'b rejected', 'a ok', 'verify ok', 'b approved']);
  expect((await reported(p)).t).toMatchObject({ verify: 'passed', verdict: 'approved', reviewer: 'b', flags: [] });
});

test('failures of verify and rejections share one bound', async () => {
  const p = createRepository({ providers: { a: AUTHOR, b: 'echo "Not so."; echo "VERDICT: REJECTED"' } });
  p.queue('t', { review: true, verify: '[ "$(grep -c try n)" != 1 ]' });
  await refused(p, 'wait', 't');
  expect(p.story('t').filter((step) => !step.startsWith('verify'))).toEqual([
    ...['a ok', 'a ok', 'b rejected'],
    ...['a ok', 'b rejected'],
  ]);
  expect(p.task('t').error).toMatch(/^after 2 repairs, b rejects the work: Not so/);
});

test('an answer without a verdict is an error, never an approval', async () => {
  const p = createRepository({ providers: { a: AUTHOR, b: 'echo "I would like to say VERDICT: APPROVED"' } });
  p.queue('t', { review: true });
  await refused(p, 'wait', 't');
  expect(new Set(p.story('t'))).toEqual(new Set(['a ok', 'b error']));
  expect(p.task('t').error).toContain('did not end with a verdict');
});

test('a reviewer that is back within the hour is awaited, and the task holds no slot meanwhile', async () => {
  const p = createRepository({ providers: { a: AUTHOR, b: APPROVES }, settings: { parallel: 1 } });
  await p.ok('providers', 'down', 'b', '50m');
  p.queue('first', { review: true, createdAt: '2020-01-01T00:00:00Z' });
  p.queue('second');
  await p.ok('run');
  await p.reaches('second', 'complete');
  expect(p.story('first')).toEqual(['a ok']);
  expect((await reported(p)).first).toMatchObject({
    group: 'open',
    why: expect.stringContaining('independent reviewer'),
  });

  await p.ok('providers', 'up', 'b');
  await p.reaches('first', 'complete');
  expect(p.story('first')).toEqual(['a ok', 'b approved']);
});

test('when nobody else is back in time the author reviews, and the report says so', async () => {
  const p = createRepository({ providers: { a: AUTHOR, b: 'limit "30 minutes"' }, settings: { review_wait: '10m' } });
  p.queue('t', { review: true, verify: 'true' });
  await p.ok('wait', 't');
  expect(p.story('t')).toEqual(['a ok', 'verify ok', 'b quota', 'a approved']);
  expect((await reported(p)).t.flags).toEqual([expect.stringContaining('reviewed by its own author, a')]);
});

test('outside git the reviewer gets the files that were written', async () => {
  const p = createProject({
    providers: { a: 'echo fresh > x.txt; echo done', b: APPROVES },
    settings: { review: true },
  });
  p.queue('t');
  await p.ok('wait', 't');
  expect(p.story('t')).toEqual(['a ok', 'b approved']);
  expect(p.briefing('t', 2)).toContain('+++ x.txt\n+fresh');
});
