import { expect, test } from 'vitest';
import { vendorProject } from './project.ts';

test.each(['claude', 'codex'])("%s's quota reading is shown, and a reserve then holds work back", async (name) => {
  const p = await vendorProject({ providers: { [name]: { reserve: 30 }, next: { script: 'echo done' } } });
  const resetAt = Math.floor(Date.now() / 1000) * 1000 + 7_200_000;
  const takerAt = async (percentUsed) => {
    p.model[name].script({ text: 'Done.', quota: { percentUsed, resetAt } });
    return p.story((await p.work(`${name},next`)).taskId).join();
  };
  const quota = async () => (await p.provider(name)).quota;
  expect(await quota()).toBeNull();

  expect(await takerAt(40)).toBe(`${name} ok`);
  expect(await quota()).toMatchObject({ percentLeft: 60, resetAt: new Date(resetAt).toISOString() });
  expect(await takerAt(85)).toBe(`${name} ok`);
  expect(await quota()).toMatchObject({ percentLeft: 15 });
  expect(await takerAt(90)).toBe('next ok');
});
