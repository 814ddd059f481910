import { expect, test } from 'vitest';
import { recording, replaying } from './replay.ts';

/** What `logs` shows between the first attempt's heading and its ending. */
async function shown(vendor, name) {
  const p = replaying(vendor, recording(vendor, name), { first: 'echo x > x.txt' });
  p.queue('t', { chain: [vendor, 'next'] });
  await p.ok('run', '--wait');
  return (await p.ok('logs', 't')).stdout.split(/^── .*$/m)[1].trim();
}

test("Claude's tools, their results and its limit are shown as plain lines", async () => {
  expect(await shown('claude', 'write-then-cap')).toMatchInlineSnapshot(`
    "> Write /project/hello.txt
      File created successfully at: /project/hello.txt (file state is current in your context — no need to Read it back)
    ! five_hour limit reached
    ! You've hit your 5-hour limit · resets 7:19pm (UTC)
    (1.0k tokens in (+200 cached), 50 out)"
  `);
});

test("Codex's edits, commands, refusals and answer are shown as plain lines", async () => {
  expect(await shown('codex', 'mode-workspace-write')).toMatchInlineSnapshot(`
    "> edit /project/hello.txt
    > shell /usr/bin/bash -lc 'echo hi > shell.txt'
    > shell /usr/bin/bash -lc "node -e \\"require('fs').writeFileSync('node.txt','x')\\""
    > shell /usr/bin/bash -lc 'echo hi > /home/user/other/outside.txt'
      /usr/bin/bash: line 1: /home/user/other/outside.txt: Read-only file system
    ! refused: shell
    Done.
    (5.0k tokens in (+1.0k cached), 250 out)"
  `);
});

test("Codex's limit is shown once", async () => {
  expect((await shown('codex', 'write-then-cap')).match(/^! You’ve hit your usage limit/gm)).toHaveLength(1);
});

test("Gemini's tools and answer are shown as plain lines, without its echo of the prompt", async () => {
  expect(await shown('gemini', 'write-file')).toMatchInlineSnapshot(`
    "> write_file hello.txt
    Hello from the mock.
    (120 tokens in (+80 cached), 30 out)"
  `);
});

test("Gemini's limit is shown without its stack trace", async () => {
  const text = await shown('gemini', 'quota-exhausted-reset');
  expect(text).toMatch(/^! .*Your quota will reset after 3h12m5s/m);
  expect(text).not.toMatch(/^\s+at /m);
});
