// Runs before each test file, so that code under test in this process cannot reach the real home either.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { afterAll } from 'vitest';

const home = fs.mkdtempSync(path.join(os.tmpdir(), 'nightq-home-'));
process.env.HOME = home;
for (const name of Object.keys(process.env)) {
  if (/^(XDG_|AGENTS_|GIT_|GEMINI_|CODEX_|CLAUDE)/.test(name)) delete process.env[name];
}
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));
