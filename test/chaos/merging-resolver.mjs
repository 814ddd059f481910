// How the model's agents resolve conflicts. A file that the task's start lacks is removed, and in any other each slot
// gets its latest value.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';

const { AGENTS_DIR, AGENTS_TASK_ID } = process.env;
const { startCommit } = JSON.parse(fs.readFileSync(`${AGENTS_DIR}/tasks/${AGENTS_TASK_ID}.json`, 'utf8'));
const version = (line = '') => Number(line.match(/\.v(\d+)$/)?.[1] ?? (/=./.test(line) ? 1 : 0));

for (const file of process.argv.slice(2).filter((name) => fs.existsSync(name))) {
  const lines = new Map();
  for (const line of fs.readFileSync(file, 'utf8').match(/^\w.*/gm)) {
    const [slot] = line.split('=');
    if (version(line) >= version(lines.get(slot))) lines.set(slot, line);
  }
  if (spawnSync('git', ['cat-file', '-e', `${startCommit}:${file}`]).status !== 0) fs.rmSync(file);
  else fs.writeFileSync(file, `${[...lines.values()].join('\n')}\n`);
}
