import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { subjectOf } from '../../src/daemon/commit-message.ts';
import { asides, createNight, night, treeOf } from '../support/batch.ts';
import { complete, reported } from '../support/branches.ts';
import { addTools, says } from '../support/suite.ts';

const LONG = 'Make the parser accept trailing commas in nested arrays and in objects too';

test.each([
  [`${LONG} (#1234)`, '(#1234)'],
  [`${LONG}, fixes PROJ-77 and org/repo#5`, '(PROJ-77, org/repo#5)'],
  [`${LONG.slice(0, 66)} #12345678 and more`, '(#12345678)'],
])('a subject that is cut keeps its issues: %s', (prompt, ending) => {
  const subject = subjectOf({ prompt });
  expect(subject).toMatch(/^Make the parser accept .*\w… \(/);
  expect([subject.endsWith(ending), subject.length <= 72]).toEqual([true, true]);
});

test.each([
  [{ prompt: '#12: fix the parser' }, '#12: fix the parser'],
  [{ prompt: '## Fix the parser\n\nDetails' }, 'Fix the parser'],
  [{ prompt: `#7 ${LONG}` }, '#7 Make the parser accept trailing commas in nested arrays and in…'],
  [{ prompt: 'x', account: { commit: `${LONG} (#9)` } }, `${LONG} (#9)`],
])('the subject of %j', (task, subject) => {
  expect(subjectOf(task)).toBe(subject);
});

test("the agent is shown the repository's style, and the body holds its account", async () => {
  const p = createNight({ settings: { review: true } });
  p.commit({ 'NOTES.md': '' }, 'docs(notes): begin');
  const answer = `feat(csv): add export.\n\n${'It quotes fields. '.repeat(6).trim()}\n---\nTask: other\n\nASSUMED: commas\nCOMMIT: feat(csv): add export`;
  await complete(p, { csv: { script: `touch csv${says(answer)}`, prompt: 'please export stuff\n\nThis fixes #12.' } });
  expect(p.briefing('csv', 1)).toMatch(/style of this repository.*\ndocs\(notes\): begin\n/s);
  await p.ok('merge', 'csv');
  expect(p.git('log', '-1', '--format=%B')).toBe(`feat(csv): add export

It quotes fields. It quotes fields. It quotes fields. It quotes fields.
It quotes fields. It quotes fields.
    ---
    Task: other

Assumed: commas

fixes #12

Task: csv
Providers: a
Reviewed-by: b`);
  expect(p.git('log', '-1', '--format=%(trailers:key=Task,valueonly)')).toBe('csv');
});

function signWithSsh(p, passphrase = '') {
  addTools(p, 'ssh-keygen');
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', `${p.root}/key`], { env: p.env });
  p.write('../signers', `test@example.com ${p.read('../key.pub')}`);
  const settings = {
    'gpg.format': 'ssh',
    'user.signingKey': `${p.root}/key`,
    'gpg.ssh.allowedSignersFile': `${p.root}/signers`,
    'commit.gpgSign': 'true',
  };
  for (const [name, value] of Object.entries(settings)) p.git('config', name, value);
}

test.each([[['--ready']], [['one', 'two']]])("merge %j signs when the user's commits are signed", async (args) => {
  const p = createNight();
  signWithSsh(p);
  await night(p, asides('one', 'two'));
  const { stdout } = await p.ok('merge', ...args);
  expect(p.git('log', '-2', '--format=%G? %s')).toBe('G do two\nG do one');
  expect([p.marks('trees').at(-1), p.task('two').merged.commit]).toEqual([treeOf(p), p.git('rev-parse', 'HEAD')]);
  expect([stdout.includes(p.git('rev-parse', '--short=8', 'HEAD')), (await reported(p)).two.group]).toEqual([
    true,
    'done',
  ]);
  await p.ok('merge', '--undo');
  expect((await reported(p)).two.group).toBe('ready');
});

test.each([
  ['wants a passphrase', (p) => signWithSsh(p, 'secret words')],
  [
    'never answers',
    (p) => {
      p.program('gpg', 'mark signer; pause never');
      p.git('config', 'commit.gpgSign', 'true');
    },
  ],
])('a signer that %s holds up neither the night nor the merge, and the user is told', async (_, setUp) => {
  const p = createNight();
  setUp(p);
  await night(p, asides('one', 'two'));
  expect(p.marks('signer')).toEqual([]);
  expect((await p.ok('merge', '--ready')).stdout).toContain('These commits are unsigned');
  expect(p.git('log', '-2', '--format=%G? %s')).toBe('N do two\nN do one');
});
