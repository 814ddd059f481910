// Replays cases through the built program, in a throwaway home, with a provider that copies a tree into place.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { settingsFor } from '../queues.mjs';
import { atExit, CLI, machine, write } from '../tools.mjs';
import { registry } from './releases.mjs';
import { gateTimes } from './timing.mjs';
import { changedFiles, writeTree } from './trees.mjs';

const PROVIDER = 'set -e; cat > /dev/null; git ls-files -z | xargs -0 rm -f; cp -R ~/work/. .; echo Done.';
/** No `install`: the provider writes the lock file, as a real commit holds it. */
const SETTINGS = { setup: 'npm ci', verify: 'npm test', repairs: 0, parallel: 1, timeout: '3m' };
/** What it may take to reach the registry from here. */
const NETWORK = /^(https?_proxy|no_proxy|node_extra_ca_certs|ssl_cert_(file|dir))$/i;

/** Returns the function that replays one case. Cases share a repository, as the tasks of one project do. */
export function replayer() {
  const { home, cwd, env, run } = machine();
  Object.assign(env, Object.fromEntries(Object.entries(process.env).filter(([name]) => NETWORK.test(name))));
  const npmrc = [`registry=${registry()}`, 'prefer-offline=true', 'audit=false', 'fund=false', 'update-notifier=false'];
  write(path.join(home, '.npmrc'), `${npmrc.join('\n')}\n`);
  write(path.join(home, '.gitconfig'), '[user]\nname = Bench\nemail = bench@example.com\n');
  write(path.join(home, '.config/nightq/config.toml'), settingsFor({ replay: PROVIDER }, SETTINGS));
  run('git', 'init', '-q', '-b', 'main');

  const agents = (...args) => run(process.execPath, CLI, ...args);
  /** For commands whose failure is a result, or does not matter. */
  const tryAgents = (...args) => spawnSync(process.execPath, [CLI, ...args], { cwd, env, stdio: 'ignore' });
  atExit(() => tryAgents('stop', '--all'));

  let onMain = {};
  function commitBase(base) {
    const changed = changedFiles(onMain, base);
    if (changed.length === 0) return;
    for (const file of changed) fs.rmSync(path.join(cwd, file), { force: true });
    writeTree(cwd, base);
    run('git', 'add', '--force', '--', ...changed);
    run('git', 'commit', '-qm', 'Release');
    onMain = base;
  }

  return ({ base, work }) => {
    commitBase(base);
    fs.rmSync(path.join(home, 'work'), { recursive: true, force: true });
    writeTree(path.join(home, 'work'), work);
    const { taskId } = JSON.parse(agents('start', 'coder-agent', 'Make the next release', '--json'));
    tryAgents('wait', taskId);
    const task = JSON.parse(agents('status', taskId, '--json'));
    const row = JSON.parse(agents('report', '--json')).tasks.find((one) => one.taskId === taskId);
    // Two versions of one change would conflict with each other in the report.
    agents('discard', taskId);
    return {
      status: task.status,
      error: task.error ?? null,
      group: row.group,
      proof: row.proof ?? null,
      warnings: row.warnings ?? [],
      times: task.status === 'complete' ? gateTimes(task) : null,
    };
  };
}
