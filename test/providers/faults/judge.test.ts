import fs from 'node:fs';
import path from 'node:path';
import { Settings } from 'luxon';
import { describe, expect, test, vi } from 'vitest';
import { classify } from '../../../src/views/classify.ts';
import { createProject, PACKAGE, temporaryFolder } from '../../support/project.ts';

const casesIn = (name) =>
  fs
    .readFileSync(path.join(PACKAGE, 'test/fixtures', name), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

function judge({
  provider = 'command',
  stdout = '',
  stderr = '',
  exitCode = 1,
  now = '2026-12-25T18:00:00Z',
  tz = 'UTC',
}) {
  vi.stubEnv('TZ', tz);
  Settings.resetCaches();
  const folder = temporaryFolder();
  const files = { stdout: path.join(folder, 'out'), stderr: path.join(folder, 'err') };
  fs.writeFileSync(files.stdout, stdout);
  fs.writeFileSync(files.stderr, stderr);
  return classify(provider, { ...files, exitCode, now: Date.parse(now) });
}

describe.each(['limits.jsonl', 'more-limits.jsonl'])('%s', (name) => {
  test.each(casesIn(name))('$id', async (expected) => {
    const { kind, resetAt } = await judge(expected);
    expect([expected.kind, expected.alsoRight]).toContain(kind);
    if (expected.resetAt)
      expect(Math.abs(Date.parse(resetAt) - Date.parse(expected.resetAt))).toBeLessThanOrEqual(60_000);
    else if (expected.kind === 'quota') expect(resetAt).toBeNull();
  });
});

test('no known fault is read from an answer, or from a run that succeeded', async () => {
  const faults = casesIn('limits.jsonl').filter(({ kind }) => kind !== 'ok' && kind !== 'error');
  expect(faults.length).toBeGreaterThan(100);
  for (const { id, stdout, stderr } of faults) {
    const text = stdout + stderr;
    const line = (value) => `${JSON.stringify(value)}\n`;
    const answered = line({ type: 'item.completed', item: { type: 'agent_message', text } });
    const kinds = await Promise.all([
      judge({ stdout: text, stderr: text, exitCode: 0 }),
      judge({ provider: 'codex', stdout: answered + line({ type: 'turn.completed' }), stderr: text, exitCode: 0 }),
      judge({ stdout: text }),
      judge({ provider: 'codex', stdout: answered }),
    ]);
    expect(
      kinds.map(({ kind }) => kind),
      id,
    ).toEqual(['ok', 'ok', 'error', 'error']);
  }
});

test.each([
  ['Try again at 7:20 PM.', 'UTC', '2026-12-25T19:20:00.000Z'],
  ['Try again at 7:20 PM.', 'Asia/Tokyo', '2026-12-26T10:20:00.000Z'],
  ['It resets 3am (America/New_York)', 'UTC', '2026-12-26T08:00:00.000Z'],
  ['It resets Jan 2 at 9am (Europe/Berlin)', 'UTC', '2027-01-02T08:00:00.000Z'],
  ['It resets Monday 00:00 UTC', 'Asia/Tokyo', '2026-12-28T00:00:00.000Z'],
  ['Try again in 2 days 3 hours.', 'UTC', '2026-12-27T21:00:00.000Z'],
  ['Try again at 28.12.2026, 09:30.', 'UTC', '2026-12-28T09:30:00.000Z'],
  ['Try again at 2 janv. 2027 à 09:30.', 'UTC', '2027-01-02T09:30:00.000Z'],
  ['Try again at 28 Dec 2026, 9:30 PM.', 'UTC', '2026-12-28T21:30:00.000Z'],
  ['Try again at 2026年12月28日 09:30.', 'UTC', '2026-12-28T09:30:00.000Z'],
  ['Try again in an hour.', 'UTC', '2026-12-25T19:00:00.000Z'],
  // Just passed, so it means soon and not tomorrow.
  ['Try again at 5:58 PM.', 'UTC', '2026-12-25T17:58:00.000Z'],
  ['Try again at 2:00 PM.', 'UTC', '2026-12-26T14:00:00.000Z'],
  ['Try again in 400 days.', 'UTC', null],
  ['Try again later.', 'UTC', null],
])('reads the reset time in "%s" in %s', async (text, tz, resetAt) => {
  expect(await judge({ stderr: `You've hit your usage limit. ${text}\n`, tz })).toMatchObject({
    kind: 'quota',
    resetAt,
  });
});

test('the classify command prints the judgement, and refuses what it cannot judge', async () => {
  const p = createProject();
  p.write('err', 'Opus weekly limit reached, resets 7pm (UTC)\r\n');
  const args = ['--stderr', 'err', '--exit-code', '1', '--now', '2026-12-25T18:00:00Z'];
  expect(await p.json('classify', 'Claude', ...args)).toMatchObject({
    kind: 'quota',
    resetAt: '2026-12-25T19:00:00.000Z',
    model: 'opus',
  });
  expect(await p.agents('classify', 'cluade', ...args)).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("'claude'"),
  });
  expect(await p.agents('classify', 'agy', '--stdout', 'gone', '--exit-code', '0')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('gone'),
  });
});
