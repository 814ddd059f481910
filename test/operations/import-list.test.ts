import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createRepository, prune } from '../support/branches.ts';
import { AS_SAVED, word } from '../support/lists.ts';
import { createProject } from '../support/project.ts';

const WRITER = 'case $(cat) in *BROKEN*) exit 1;; esac; echo x > "$AGENTS_TASK_ID.txt"; echo done';

function withList(text, file = 'TODO.md') {
  const p = createRepository({ providers: { a: WRITER } });
  p.commit({ [file]: text });
  return p;
}

const from = (p, ...flags) => p.json('start', '--from', 'TODO.md', ...flags);
const words = (tasks) => tasks.map(({ prompt }) => word(prompt));

test('start --from queues them in order with the same flags, from a file or stdin', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.write('tasks.md', '\ufeff- café\r\n- two\r\n');
  await p.ok('start', '--from', 'tasks.md', '--verify', 'true');
  await p.ok('start', 'docs-agent', '--from', '-', { input: '- three\n' });
  expect((await p.json('status')).tasks).toMatchObject([
    { prompt: 'café', agent: 'coder-agent', verify: 'true' },
    { prompt: 'two', verify: 'true' },
    { prompt: 'three', agent: 'docs-agent' },
  ]);
});

test('start --from queues all or none', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  const files = {
    'no open list items': '- [x] done\n\nProse.',
    'over the limit': `- fine\n- ${'x'.repeat(5_000_000)}\n`,
    'not UTF-8': Buffer.from('- fine\n- café\n', 'latin1'),
  };
  for (const [message, content] of Object.entries(files)) {
    p.write('tasks.md', content);
    expect(await p.agents('start', '--from', 'tasks.md')).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining(message),
    });
  }
  expect(fs.readdirSync(p.path)).toEqual(['tasks.md']);
});

test('a list may be piped in as Windows saves it', async () => {
  const p = withList('');
  const { stdout } = await p.ok('start', '--from', '-', '--json', { input: AS_SAVED['UTF-16']('- café\n') });
  expect(JSON.parse(stdout)).toMatchObject([{ prompt: 'café' }]);
});

test('--dry-run shows the order and what is left out, and writes nothing', async () => {
  const p = createProject({ providers: { a: 'echo done' } });
  p.write('TODO.md', '- ALPHA\n- BRAVO\n## Not planned\n- DELTA\n');
  const { stdout, stderr } = await p.ok('start', '--from', 'TODO.md', '--dry-run', '--in-order', '--wait');
  expect(stdout).toBe("This would queue 2 tasks for agent 'coder-agent':\n  1. ALPHA\n  2. BRAVO (after 1)");
  expect(stderr).toContain('Left out 1 item: under "Not planned"\n  DELTA');
  expect(fs.readdirSync(p.path)).toEqual(['TODO.md']);
});

test.each([
  [['coder-agent', 'fix it', '--dry-run'], '--dry-run is for an import'],
  [['coder-agent', 'fix it', '--priority', 'high'], '--priority needs a whole number'],
  [['--from', 'TODO.md', '--tick'], 'have no boxes'],
  [['--from', 'cycle.json'], '"ALPHA" → "BRAVO" → "ALPHA"'],
])('start %j is refused, and queues nothing', async (args, message) => {
  const p = withList('- ALPHA\n');
  const task = (id, title, dependencies) => ({ id, title, status: 'pending', dependencies });
  p.write(
    'cycle.json',
    JSON.stringify({ tasks: [task(3, 'DELTA', []), task(1, 'ALPHA', [2]), task(2, 'BRAVO', [1])] }),
  );
  expect(await p.agents('start', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  expect((await p.json('status')).tasks).toEqual([]);
});

test('--priority is given to each task', async () => {
  const p = withList('- ALPHA\n');
  expect(await from(p, '--priority', '-2')).toMatchObject([{ priority: -2 }]);
  expect(await p.json('start', 'coder-agent', 'fix it', '--priority', '5')).toMatchObject({ priority: 5 });
});

test('a second import adds what is new for that agent, and follows what was queued before', async () => {
  const p = withList('- ALPHA\n');
  const [first] = await from(p);
  p.write('TODO.md', '## Moved\n- ALPHA\n  - with a detail\n- BRAVO\n');
  const { stdout, stderr } = await p.ok('start', '--from', p.file('TODO.md'), '--in-order', '--json');
  expect(JSON.parse(stdout)).toMatchObject([{ prompt: 'BRAVO', after: [first.taskId] }]);
  expect(stderr).toContain(`it is already queued, as ${first.taskId}`);
  expect(await from(p)).toEqual([]);
  expect(words(await from(p, '--again'))).toEqual(['ALPHA', 'BRAVO']);
  expect(words(await p.json('start', 'docs-agent', '--from', 'TODO.md'))).toEqual(['ALPHA', 'BRAVO']);
});

test('imports at the same moment queue each item once', async () => {
  const p = withList(Array.from({ length: 150 }, (_, n) => `- item ${n}\n`).join(''));
  const queued = await Promise.all([from(p), from(p), from(p), from(p)]);
  expect(queued.map((tasks) => tasks.length).sort()).toEqual([0, 0, 0, 150]);
});

test('once merged, a plain item is queued again and an unticked box is not, pruned or not', async () => {
  const p = withList('- ALPHA\n- [ ] BRAVO\n');
  const ids = (await from(p, '--wait')).map(({ taskId }) => taskId);
  expect(await from(p)).toEqual([]);
  await p.ok('merge', ...ids);
  expect(words(await from(p, '--dry-run'))).toEqual(['ALPHA']);
  expect(await prune(p)).toEqual(ids.sort());
  expect(words(await from(p, '--in-order'))).toEqual(['ALPHA']);
});

test('what needs an item whose task failed is passed over, with the way out', async () => {
  const p = withList('- [ ] BROKEN\n');
  const [{ taskId }] = await from(p);
  await p.agents('wait', taskId);
  p.write('TODO.md', '- [ ] BROKEN\n- [ ] BRAVO\n');
  const { stdout, stderr } = await p.ok('start', '--from', 'TODO.md', '--in-order');
  expect(stdout).toBe('');
  expect(stderr).toContain(`it needs "BROKEN", and its task failed (agents retry ${taskId})\n  BRAVO`);
});

test('two items alike are told apart by their titles, and the briefing says where each is from', async () => {
  const p = withList(
    '# Plan\n## Exporter\n### Bugs\n- it crashes\n## Importer\n### Bugs\n- it crashes\n- it hangs\n## Notes\n- be SMALL\n',
  );
  const tasks = await from(p, '--wait');
  expect(tasks.map(({ title, prompt }) => [title, prompt])).toEqual([
    ['Exporter: it crashes', 'it crashes'],
    ['Importer: it crashes', 'it crashes'],
    [undefined, 'it hangs'],
  ]);
  expect(p.briefing(tasks[0].taskId, 1)).toMatch(/list in TODO\.md, under: Plan > Exporter > Bugs\n.*- be SMALL/s);
});

test("a Backlog.md task is the same by its file or its folder, and follows its dependency's task", async () => {
  const file = (id, title, needs) =>
    `---\nid: LIB-${id}\ntitle: ${title}\nstatus: To Do\ndependencies: [${needs}]\n---\n`;
  const p = withList(file(1, 'ALPHA', ''), 'backlog/tasks/a.md');
  p.write('backlog/tasks/b.md', file(2, 'BRAVO', 'task-1'));
  const early = await p.ok('start', '--from', 'backlog/tasks/b.md', '--dry-run');
  expect(early.stderr).toContain('It depends on "ALPHA", which is neither done nor queued');
  const [{ taskId }] = await p.json('start', '--from', 'backlog/tasks/a.md');
  expect(await p.json('start', '--from', 'backlog/tasks/b.md')).toMatchObject([{ title: 'BRAVO', after: [taskId] }]);
  expect(await p.json('start', '--from', 'backlog')).toEqual([]);
});
