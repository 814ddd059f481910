// A model of what a repository must hold, whatever the user and the tasks do in it.
//
// Every file is a list of slots, `<file>/<n>=<value>`, far enough apart for git to merge edits to different ones. The
// user and each task have slots of their own, so a filled slot says who wrote it and which version it is: `t3.v2`.
// A task fills its slot in a shared file, in a new file of its own, and in its first parent's.

import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { collectGarbage, createRepository, reported, rewrite, WORKER } from '../support/branches.ts';
import { until } from '../support/project.ts';

const RESOLVER = fileURLToPath(new URL('merging-resolver.mjs', import.meta.url));
const SLOTS = 80;
const blank = (name) =>
  Array.from({ length: SLOTS }, (_, n) => `${name}/${n}=\n${name} ${n} a\n${name} ${n} b\n`).join('');
const authorOf = (line) => line.split('=')[1].split('.')[0];
const slotOf = (line) => line.split('=')[0];
const without = (lines, others) => lines.filter((line) => !others.includes(line));

const CONFLICTS = `conflicts=$(sed -n 's/.*these files conflict: \\(.*\\)\\. Resolve.*/\\1/p' | tr -d ,)`;
const RESOLVE = `[ -z "$conflicts" ] || node "${RESOLVER}" $conflicts`;

export class Model {
  p = createRepository({
    providers: { a: `case $AGENTS_TASK_ID in batch_*) ${CONFLICTS}; ${RESOLVE}; echo done;; *) ${WORKER};; esac` },
    settings: { parallel: 99, verify: 'git rev-parse HEAD^{tree} >> "$TEST_ROOT/signals/trees"' },
  });
  /** `{ id, slot, after, version, state, lines }`. `lines` is the slots that its last finished version has filled. */
  tasks = [];
  /** The filled slots that main must have. */
  main = [];
  #slots = 0;
  /** The last merge that moved main: `{ from, to, main, ids }`, where `main` is as it was before. */
  #landing;

  async open() {
    this.p.commit({ shared: blank('shared') });
    this.root = this.p.git('rev-parse', 'HEAD');
    this.p.write('draft', 'not committed\n');
    await this.p.ok('run');
  }

  inState = (...states) => this.tasks.filter(({ state }) => states.includes(state));
  depth = () => Number(this.p.git('rev-list', '--count', `${this.root}..main`));
  parentsOf = (task) => this.tasks.filter(({ id }) => task.after.includes(id));
  ancestorsOf = (task) => this.parentsOf(task).flatMap((parent) => [parent, ...this.ancestorsOf(parent)]);

  filled(commit) {
    // The last line always matches, so that git does not exit with 1.
    const found = this.p.git('grep', '-h', '-E', '=.|^# Project', commit).split('\n');
    return [...new Set(found.filter((line) => line.includes('=')))].sort();
  }

  // The moves of nightq's user.

  start(parents) {
    const task = {
      id: `t${this.#slots}`,
      slot: this.#slots++,
      after: parents.map(({ id }) => id),
      version: 0,
      lines: [],
    };
    this.tasks.push(task);
    this.#script(task);
    this.p.queue(task.id, { after: task.after, base: 'main' });
  }

  async finish(task) {
    this.p.release(`${task.id}.v${task.version}`);
    await expect.poll(() => this.p.task(task.id).status).toMatch(/complete|failed/);
    expect(this.p.task(task.id).error).toBeUndefined();
    task.state = 'complete';
    task.lines = this.filled(`agents/${task.id}`).filter((line) => authorOf(line) === task.id);
    const value = `${task.slot}=${task.id}.v${task.version}`;
    expect(task.lines).toEqual(expect.arrayContaining([`shared/${value}`, `${task.id}/${value}`]));
  }

  async revise(task, flags = []) {
    const standing = (each) => (each.state === 'discarded' ? this.parentsOf(each).flatMap(standing) : [each.id]);
    task.after = this.parentsOf(task).flatMap(standing);
    this.#script(task);
    await this.p.ok('revise', task.id, 'again', ...flags);
  }

  async discard(task) {
    await this.p.ok('discard', task.id);
    task.state = 'discarded';
  }

  /** Returns whether they landed. */
  async merge(named) {
    const [report, from] = [await reported(this.p), this.#tip()];
    const { exitCode, all } = await this.p.agents('merge', ...named.map(({ id }) => id));
    if (exitCode !== 0) {
      expect(all).toContain('Nothing was changed');
      expect(
        named.filter(({ id }) => report[id].group === 'attention'),
        `ready, and refused: ${all}`,
      ).not.toEqual([]);
      return false;
    }
    const announced = ({ id, state }) => state === 'complete' && all.includes(`includes the work of ${id}`);
    this.#land([...named, ...named.flatMap(this.ancestorsOf).filter(announced)], from);
    return true;
  }

  /** Returns the ids that landed. With `kill`, the daemon dies as soon as the command has done anything. */
  async mergeReady(except, { kill }) {
    const [report, from] = [await reported(this.p), this.#tip()];
    const seen = () => `${this.p.read('agents/logs/daemon.log').length} ${this.#tip()}`;
    const before = seen();
    let hasEnded = false;
    const merging = this.p.json('merge', '--ready', ...except.flatMap(({ id }) => ['--except', id]));
    merging
      .catch(() => {})
      .finally(() => {
        hasEnded = true;
      });
    if (kill) await until(() => hasEnded || seen() !== before);
    if (kill) await this.p.killDaemon();
    const { tasks, leftOut } = await merging;
    if (kill) await this.p.ok('run');

    const ids = tasks.map(({ taskId }) => taskId);
    const ready = this.tasks.filter(({ id }) => report[id]?.group === 'ready');
    const allowed = without([...ready, ...ready.flatMap(this.ancestorsOf)], except).map(({ id }) => id);
    expect(without(ids, allowed), 'landed, though not ready').toEqual([]);
    const after = await reported(this.p);
    const toldOf = [...ids, ...leftOut.map(({ taskId }) => taskId)];
    expect(
      ready.filter(({ id }) => !toldOf.includes(id) && after[id].group !== 'done'),
      'ready, and passed over in silence',
    ).toEqual([]);
    if (this.#tip() !== from) expect(this.p.marks('trees')).toContain(this.p.git('rev-parse', 'main^{tree}'));
    this.#land(
      this.tasks.filter(({ id }) => ids.includes(id)),
      from,
    );
    return ids;
  }

  /** Returns whether it was done, which it must be exactly when that is safe. */
  async undo() {
    const { from, to, main, ids = [] } = this.#landing ?? {};
    const hasBranch = (id) => this.tasks.some((task) => task.id === id && task.state !== 'discarded');
    // A task that was revised onto the merge would keep commits that main no longer has.
    const isBuiltOnIt = (id) => this.p.git('branch', '--list', '--contains', to, `agents/${id}`) !== '';
    const isSafe = () => to === this.#tip() && ids.every(hasBranch) && !ids.some(isBuiltOnIt);
    const wasSafe = isSafe();
    const { exitCode, all } = await this.p.agents('merge', '--undo');
    // The daemon may bring a revised task up to date at any moment, so a refusal is judged afterwards.
    expect([exitCode, exitCode === 0 ? wasSafe : isSafe()], all).toEqual(exitCode === 0 ? [0, true] : [1, false]);
    if (exitCode !== 0) return false;
    expect(this.#tip()).toBe(from);
    [this.main, this.#landing] = [main, undefined];
    return true;
  }

  /** With no task at work, the daemon builds a batch. With `kill`, it dies once it has begun. */
  async endNight({ kill }) {
    for (let task = this.inState('running')[0]; task; task = this.inState('running')[0]) {
      await this.finish(task);
      await this.check();
    }
    if (kill) await this.p.killDaemon();
    await this.p.ok('run', '--wait');
    const { tasks, batches } = await this.p.json('report');
    const ready = tasks.flatMap(({ taskId, group }) => (group === 'ready' ? taskId : []));
    if (ready.length > 1) expect(batches).toMatchObject([{ state: 'passed', tasks: expect.arrayContaining(ready) }]);
    return ready.length > 1 ? batches[0].tasks : [];
  }

  async restartDaemon() {
    await this.p.killDaemon();
    await this.p.ok('run');
  }

  #tip = () => this.p.git('rev-parse', 'main');

  #land(landed, from) {
    if (this.#tip() !== from)
      this.#landing = { from, to: this.#tip(), main: this.main, ids: landed.map(({ id }) => id) };
    const brought = landed.flatMap(({ lines }) => lines);
    const now = this.filled('main');
    // A task may have given up the slot that an earlier version had in a parent's file.
    const isGivenUp = (line) => landed.some(({ id }) => id === authorOf(line)) && !now.includes(line);
    const kept = this.main.filter((line) => !brought.map(slotOf).includes(slotOf(line)) && !isGivenUp(line));
    this.main = [...new Set([...kept, ...brought])].sort();
  }

  async prune() {
    const { removed } = await this.p.json('prune', '--older-than', '0s');
    for (const task of this.inState('complete').filter(({ id }) => removed.includes(id)))
      expect(without(task.lines, this.main), `${task.id} was pruned with work that main lacks`).toEqual([]);
    this.tasks = this.tasks.filter(({ id }) => !removed.includes(id));
  }

  // The user's own git. It is trusted, so the model takes whatever it leaves on main.

  byHand(move) {
    try {
      move(this.p);
    } catch {
      // It met a conflict, and the user gives up.
      if (this.p.exists('.git/rebase-merge')) this.p.git('rebase', '--abort');
      this.p.git('reset', '--hard');
    }
    this.main = this.filled('main');
  }

  commit() {
    const slot = this.#slots++;
    const shared = this.#tracked().find((file) => this.p.read(file).startsWith('shared/'));
    const edited = this.p.read(shared).replace(`shared/${slot}=`, '$&user');
    this.byHand((p) => p.commit({ [shared]: edited, [`u${slot}`]: `u${slot}/0=user\n` }));
  }

  rename(choose) {
    const file = choose(this.#tracked());
    this.byHand((p) => {
      p.git('mv', file, `${file}r`);
      p.git('commit', '--message', 'Rename');
    });
  }

  /** As `git pull --rebase` does: a new commit goes in under the last few. */
  rebase(commits) {
    const slot = this.#slots++;
    this.byHand((p) => {
      p.git('switch', '--detach', `main~${commits}`);
      p.git('rebase', p.commit({ [`u${slot}`]: `u${slot}/0=user\n` }), 'main');
    });
  }

  squashBranch({ id }) {
    this.byHand((p) => {
      p.git('merge', '--squash', `agents/${id}`);
      p.git('commit', '--message', 'Squash a branch');
    });
  }

  squashCommits(commits) {
    this.byHand((p) => {
      p.git('reset', '--soft', `main~${commits}`);
      p.git('commit', '--allow-empty', '--message', 'Squash commits');
    });
  }

  reset(commits) {
    this.byHand((p) => p.git('reset', '--hard', `main~${commits}`));
  }

  gc() {
    collectGarbage(this.p);
  }

  /** Waits until every task that can begin has reached its pause, and then holds the repository to the model. */
  async check() {
    for (const task of this.inState('waiting')) {
      if (this.parentsOf(task).some(({ state }) => state === 'waiting' || state === 'running')) continue;
      const hasBegun = () => this.p.marks('began').includes(`${task.id}.v${task.version}`);
      await expect.poll(() => hasBegun() || this.p.task(task.id).error || false).toBeTruthy();
      expect(this.p.task(task.id).error).toBeUndefined();
      task.state = 'running';
    }
    expect(this.filled('main'), "main holds the user's lines and the work that was asked for").toEqual(this.main);
    expect([this.p.git('status', '--porcelain'), this.p.read('draft')]).toEqual(['?? draft', 'not committed\n']);
    for (const { id, lines } of this.inState('complete'))
      expect(without(lines, [...this.main, ...this.filled(`agents/${id}`)]), `the work of ${id}`).toEqual([]);
  }

  #tracked = () => without(this.p.git('ls-files').split('\n'), ['README.md']);

  #script(task) {
    const { id, slot, after } = task;
    Object.assign(task, { version: task.version + 1, state: 'waiting' });
    const value = `${id}.v${task.version}`;
    fs.writeFileSync(`${this.p.root}/${id}`, blank(id));
    const fill = ['shared', id, ...after.slice(0, 1)].map((name) => `s|^${name}/${slot}=.*|${name}/${slot}=${value}|`);
    const script = `
      ${CONFLICTS}
      mark began ${value}; pause ${value}
      ${RESOLVE}
      grep -q '^${id}/' * || cp "$TEST_ROOT/${id}" ${id}
      for file in $(grep -l '/${slot}=' *); do sed '${fill.join('; ')}' $file > .new; mv .new $file; done`;
    rewrite(this.p, id, script);
  }
}
