// Stand-ins for the vendor CLIs, which print what the real ones did.
import fs from 'node:fs';
import path from 'node:path';
import { createProject, PACKAGE } from '../../support/project.ts';

export function recording(vendor, name) {
  const lines = fs.readFileSync(path.join(PACKAGE, 'test', 'fixtures', 'recordings', `${vendor}.jsonl`), 'utf8');
  const runs = lines.trim().split('\n');
  const run = runs.map((line) => JSON.parse(line)).find((candidate) => candidate.name === name);
  if (!run) throw new Error(`There is no recording of ${vendor} named ${name}.`);
  return run;
}

/** A project in which `vendor` replays a run, marking `args` with its arguments, and the provider `next` succeeds. */
export function replaying(vendor, { stdout, stderr, exitCode }, { first = ':' } = {}) {
  const p = createProject({ git: true, providers: { next: 'echo "Done by the next."' } });
  p.write('../stdout', stdout);
  p.write('../stderr', stderr);
  p.program(vendor, `mark args "$*"; ${first}; cat "$TEST_ROOT/stdout"; cat "$TEST_ROOT/stderr" >&2; exit ${exitCode}`);
  return p;
}
