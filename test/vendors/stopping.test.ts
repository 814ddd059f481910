import fs from 'node:fs';
import { expect, test } from 'vitest';
import { isRunning, until } from '../support/project.ts';
import { FULL, VENDORS, vendorProject } from './project.ts';

test.each(VENDORS)('while %s retries an overloaded server, a free provider takes over', async (name) => {
  const p = await vendorProject({ providers: { next: { script: 'echo done' } }, settings: { patience: '1s' } });
  p.model[name].script({ overloaded: true });
  const task = await p.work(`${name},next`);

  expect(p.story(task.taskId)).toEqual([`${name} overloaded`, 'next ok']);
  // A CLI that gives up by itself ends with one of these events, and not as cancelled.
  const log = p.read(`agents/logs/${task.taskId}.1.log`);
  expect(log).not.toMatch(/"turn\.failed"|"is_error":true|\[API Error/);
  expect((await p.provider(name)).state).toBe('resting');
});

test.each(VENDORS)('with no other provider free, %s is left to keep trying', async (name) => {
  const p = await vendorProject({ providers: { next: { script: 'echo done' } }, settings: { patience: '0s' } });
  await p.ok('providers', 'down', 'next');
  const id = await p.start('do the work', '--chain', `${name},next`);
  // The server recovers only after the CLI has reported the fault twice, which no patience of zero would allow.
  const notices = () => ['log', 'err'].map((kind) => p.read(`agents/logs/${id}.1.${kind}`)).join();
  const reported = () => notices().match(/"api_retry"|Reconnecting|Attempt \d+ failed|API error/g)?.length ?? 0;
  p.model[name].script(() => (reported() < 2 ? { overloaded: true } : { text: 'Done at last.' }));
  await p.ok('run');
  await until(() => p.task(id).attempts?.[0]?.endedAt);

  expect(p.story(id)).toEqual([`${name} ok`]);
  expect(p.task(id).result).toBe('Done at last.');
  expect((await p.provider(name)).state).toBe('up');
});

const CASES = [
  ['claude', 'in its sandbox', {}],
  ['codex', 'in its sandbox', {}],
  ['grok', 'in its sandbox', { network: true }],
  ...VENDORS.map((name) => [name, 'with full access', FULL]),
];

test.each(CASES)('cancelling %s %s ends the commands that it runs', async (name, _, settings) => {
  const p = await vendorProject({ providers: { [name]: settings } });
  // The command ignores a polite signal, and is known by an argument, since a sandbox has its own process ids.
  const stubborn = `process.on("SIGTERM", () => {}); fs.writeFileSync("begun.txt", ""); setInterval(() => {}, 1000)`;
  const word = `command-of:${p.root}`;
  p.model[name].script({ shell: `node -e '${stubborn}' ${word}` }, () => new Promise(() => {}));
  const id = await p.start('do the work', '--chain', name);
  await p.ok('run');
  await until(() => p.exists(`agents/workspace/${id}/begun.txt`));
  const commands = processesNaming(word);
  expect(commands).not.toEqual([]);

  await p.ok('cancel', id);
  const task = await p.reaches(id, 'cancelled');
  expect(commands.filter(isRunning)).toEqual([]);
  await expect.poll(() => p.processes()).toEqual([p.daemonPid()]);
  expect(p.filesOn(task)).toEqual(['README.md', 'begun.txt']);
});

function processesNaming(word) {
  return fs.readdirSync('/proc').filter((pid) => {
    try {
      return /^\d+$/.test(pid) && fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes(word);
    } catch {
      return false;
    }
  });
}
