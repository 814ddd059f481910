// A throwaway project and home, in which tests run the built program as a user would.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { stringify } from 'smol-toml';
import { expect, onTestFinished } from 'vitest';
import { lockHolder } from '../../src/process/lock.ts';
import { processes } from '../../src/process/table.ts';
import { which } from '../../src/process/which.ts';

export const PACKAGE = fileURLToPath(new URL('../..', import.meta.url));
export const CLI = path.join(PACKAGE, 'dist', 'cli.js');

/** Only these are on a test's PATH, so that it never finds a vendor's CLI that the developer has installed. */
const TOOLS = 'sh git cat sleep grep sed env head tr yes ls mkdir rm mv cp ln touch chmod dirname basename uname'.split(
  ' ',
);

/** A provider's script can use these. `pause x` waits for `release('x')`, and `mark x` is what `marks('x')` counts. */
const PRELUDE = `
pause() { until [ -e "$TEST_ROOT/signals/$1.go" ]; do sleep 0.02; done; }
mark() { echo "\${2:-$AGENTS_TASK_ID}" >> "$TEST_ROOT/signals/$1"; }
limit() { echo "You've hit your usage limit. Try again in \${1:-3 hours}." >&2; exit 1; }
`;

export const isRunning = (pid) => processes.find(Number(pid)) !== undefined;

export const until = (condition) => expect.poll(condition).toBeTruthy();

export function temporaryFolder() {
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'nightq-test-')));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/**
 * `providers` maps each name to a shell script, or to `{ script, ...its settings }`; every default chain tries them in
 * that order. `settings` are the user's. With `git`, the project is a repository with one commit on `main`.
 */
export function createProject({ providers = {}, settings = {}, git = false, name = 'project' } = {}) {
  const project = new Project(temporaryFolder(), name);
  onTestFinished(() => project.leaveNothingRunning());
  project.configure({ providers, settings });
  if (git) {
    project.git('init', '--quiet', '--initial-branch=main');
    project.commit({ 'README.md': '# Project\n' });
  }
  return project;
}

export class Project {
  constructor(root, name) {
    this.root = root;
    this.path = path.join(root, name);
    this.home = path.join(root, 'home');
    this.bin = path.join(root, 'bin');
    this.userSettings = path.join(this.home, '.config', 'nightq', 'config.toml');
    this.env = {
      PATH: this.bin,
      HOME: this.home,
      TMPDIR: path.join(root, 'temp'),
      TZ: 'UTC',
      LANG: 'C.UTF-8',
      TEST_ROOT: root,
    };
    for (const folder of [this.path, this.home, this.bin, this.env.TMPDIR, path.join(root, 'signals')])
      fs.mkdirSync(folder, { recursive: true });
    fs.symlinkSync(process.execPath, path.join(this.bin, 'node'));
    for (const tool of TOOLS) fs.symlinkSync(which(tool), path.join(this.bin, tool));
    this.program('agents', `exec node "${CLI}" "$@"`);
    this.write(path.join(this.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
  }

  /** Writes the user's settings. The sandbox is off unless they say otherwise, since a gate could leave no mark from it. */
  configure({ providers = {}, settings = {} }) {
    const entries = Object.entries(providers).map(([name, value]) => {
      const { script, ...rest } = typeof value === 'string' ? { script: value } : value;
      return [name, script === undefined ? rest : { command: ['sh', '-c', PRELUDE + script], ...rest }];
    });
    this.write(
      this.userSettings,
      stringify({ gate_sandbox: 'off', ...settings, providers: Object.fromEntries(entries) }),
    );
  }

  /** Puts a shell script on the PATH. */
  program(name, script) {
    const file = path.join(this.bin, name);
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, `#!/bin/sh${PRELUDE}${script}\n`, { mode: 0o755 });
  }

  /** Runs a command. The result has `exitCode`, `stdout`, `stderr` and `all`. An object at the end holds execa's options. */
  agents(...args) {
    const options = typeof args.at(-1) === 'object' ? args.pop() : {};
    const defaults = { cwd: this.path, extendEnv: false, reject: false, all: true };
    return execa(process.execPath, [CLI, ...args], { ...defaults, ...options, env: { ...this.env, ...options.env } });
  }

  /** Runs a command that must succeed. */
  async ok(...args) {
    const result = await this.agents(...args);
    expect(result.exitCode, result.all).toBe(0);
    return result;
  }

  async json(command, ...args) {
    return JSON.parse((await this.ok(command, '--json', ...args)).stdout);
  }

  /** Queues a task for coder-agent, and returns its id. */
  async start(prompt = 'do the work', ...flags) {
    return (await this.json('start', 'coder-agent', prompt, ...flags)).taskId;
  }

  /** Saves a task's file by hand. */
  queue(id, fields = {}) {
    this.write(`agents/tasks/${id}.json`, JSON.stringify({ prompt: `do ${id}`, ...fields }));
    return id;
  }

  task(id) {
    return JSON.parse(this.read(`agents/tasks/${id}.json`));
  }

  /** Its attempts, as in `['a quota', 'b ok', 'verify ok']`. */
  story(id) {
    return (this.task(id).attempts ?? []).map((a) => `${a.provider ?? a.step} ${a.verdict ?? a.outcome ?? 'running'}`);
  }

  async reaches(id, status) {
    await expect.poll(() => this.task(id).status).toBe(status);
    return this.task(id);
  }

  briefing(id, attempt) {
    return this.read(`agents/logs/${id}.${attempt}.prompt`);
  }

  daemonPid() {
    const holder = lockHolder(this.file('agents/run'));
    return holder?.role === 'daemon' ? holder.pid : undefined;
  }

  async killDaemon() {
    const pid = this.daemonPid();
    process.kill(pid, 'SIGKILL');
    await until(() => !isRunning(pid));
  }

  release(name) {
    this.write(path.join(this.root, 'signals', `${name}.go`), '');
  }

  marks(name) {
    const file = path.join(this.root, 'signals', name);
    return fs.existsSync(file) ? fs.readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
  }

  /** Waits until a script has called `mark` that many times, and returns the marks. */
  async marked(name, times = 1) {
    await expect.poll(() => this.marks(name).length).toBeGreaterThanOrEqual(times);
    return this.marks(name);
  }

  file(name) {
    return path.resolve(this.path, name);
  }

  exists(name) {
    return fs.existsSync(this.file(name));
  }

  read(name) {
    return fs.readFileSync(this.file(name), 'utf8');
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.file(name)), { recursive: true });
    fs.writeFileSync(this.file(name), content);
  }

  git(...args) {
    return execFileSync('git', args, { cwd: this.path, env: this.env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  }

  commit(files, message = 'Change files') {
    for (const [name, content] of Object.entries(files)) this.write(name, content);
    this.git('add', '--', ...Object.keys(files));
    this.git('commit', '--quiet', '--message', message);
    return this.git('rev-parse', 'HEAD');
  }

  /** The processes that this test started, directly or not. */
  processes() {
    return processes.withVariable(`TEST_ROOT=${this.root}`).filter(isRunning);
  }

  /** Fails the test if `stop --all` leaves a process behind. */
  async leaveNothingRunning() {
    if (this.processes().length === 0) return;
    try {
      fs.rmSync(this.file('agents/config.toml'), { force: true });
      await this.agents('stop', '--all', { cwd: fs.existsSync(this.path) ? this.path : this.root, timeout: 30_000 });
      for (let round = 0; round < 500 && this.processes().length > 0; round++)
        await new Promise((resolve) => setTimeout(resolve, 20));
      expect(this.processes(), 'processes left behind').toEqual([]);
    } finally {
      for (const pid of this.processes()) process.kill(pid, 'SIGKILL');
    }
  }
}
