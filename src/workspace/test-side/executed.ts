// The scripts, Makefiles and manifest scripts that a command executes. It reads shell only roughly, and runs nothing.

import path from 'node:path';
import { Json } from '../../providers/json.ts';
import { makeLines } from './makefile.ts';

export interface Tree {
  read(file: string): Promise<string | undefined>;
  manifests(): Promise<string[]>;
}

const WRAPPER =
  /^(?:\w+=.*|-.*|\d+[smh]?|if|then|else|elif|do|while|until|!|exec|env|time|timeout|nice|command|npx|bunx|cross-env|dotenv|nyc|c8|xvfb-run|corepack)$/;
const RUNS_THE_REST = /^(?:(?:uv|poetry|pipenv|pdm|hatch|coverage) run|(?:bundle|pnpm|npm|yarn) exec)$/;
const SHELL = /^(?:(?:ba|da|z|k)?sh|source|\.)$/;
const INTERPRETER = /^(?:node|tsx|ts-node|deno|bun|python[\d.]*|ruby|perl|php)$/;
const EVERY_WORKSPACE = /^(?:-r|-ws?|-F|--recursive|--workspaces?|--filter|workspaces?)(?:=|$)/;
/** With these, a file is only given to the program. */
const ONLY_READS = /^(?:-[cemnp]|--check|--eval|--test)$/;
const PRELOADS = /^(?:-r|--require|--import|--(?:experimental-)?loader|--env-file)$/;
/** A suite may start the program that it tests, and that is code. */
const PRODUCT = /(?:^|\/)(?:src|lib|app|bin|cmd|dist)\/|(?:^|\/)(?:index|main|app|server|cli|manage|setup)\.\w+$/;
const NAMED_AS_A_CHECK = /(?:^|[/_.-])(?:tests?|checks?|verify|lint|ci|spec)[^/]*$/;

const TASK_FILES: Record<string, string[]> = {
  just: ['justfile', 'Justfile'],
  task: ['Taskfile.yml', 'Taskfile.yaml'],
  tox: ['tox.ini', 'tox.toml'],
  nox: ['noxfile.py'],
  rake: ['Rakefile'],
  turbo: ['turbo.json'],
};

function simpleCommands(text: string): string[][] {
  const tokens =
    text
      .replace(/\\\n/g, ' ')
      .match(/(?<!\S)#.*|[;&|(){}`\n]|(?:"(?:\\.|[^"\\])*"|'[^']*'|\$\{[^}]*\}|[^\s;&|(){}`"'])+/g) ?? [];
  const commands: string[][] = [[]];
  for (const token of tokens) {
    if (token === '(' || token === ')') commands.push([token], []);
    else if (/^[;&|{}`\n]$/.test(token)) commands.push([]);
    else if (!token.startsWith('#')) commands.at(-1)?.push(token.replace(/"((?:\\.|[^"\\])*)"|'([^']*)'/g, '$1$2'));
  }
  return commands;
}

function withoutWrappers(words: string[]): string[] {
  if (RUNS_THE_REST.test(words.slice(0, 2).join(' '))) return withoutWrappers(words.slice(2));
  return words[0] !== undefined && WRAPPER.test(words[0]) ? withoutWrappers(words.slice(1)) : words;
}

const flagValue = (args: string[], flag: RegExp): string | undefined =>
  args.flatMap((arg, index) =>
    flag.test(arg.split('=')[0] ?? '') ? (arg.split('=')[1] ?? args[index + 1] ?? []) : [],
  )[0];

/** Paths are from the top of the repository. Each is listed whether or not it exists, since a task may add it. */
export class Executed {
  readonly files = new Set<string>();
  /** Each manifest's scripts, and each Makefile's targets. */
  readonly scripts = new Map<string, Set<string>>();
  readonly targets = new Map<string, Set<string>>();
  readonly programs = new Set<string>();
  readonly #seen = new Set<string>();
  #tree: Tree;
  /** Once a `cd` has gone by a variable, a script may be any package's. */
  #isLost = false;

  constructor(tree: Tree) {
    this.#tree = tree;
  }

  get all(): string[] {
    return [...this.files, ...this.scripts.keys(), ...this.targets.keys()];
  }

  /** What is found from here on is added to what has been. */
  moveTo(tree: Tree): void {
    this.#tree = tree;
    this.#seen.clear();
  }

  async follow(command: string, from: string): Promise<void> {
    if (this.#seen.has(`${from}\0${command}`) || this.#seen.size > 500) return;
    this.#seen.add(`${from}\0${command}`);
    let folder = from;
    const outer: string[] = [];
    for (const words of simpleCommands(command)) {
      const [program, ...args] = withoutWrappers(words);
      // A subshell's `cd` ends with it.
      if (program === '(' || program === 'pushd') outer.push(folder);
      if (program === ')' || program === 'popd') folder = outer.pop() ?? folder;
      else if (program === 'cd' || program === 'pushd') {
        const [to = ''] = args;
        if (to === '-') folder = from;
        else if (!to.includes('$')) folder = path.join(folder, to);
        else this.#isLost = true;
      } else if (program && /^\$\{?\w+\}?$/.test(program)) await this.#followOne('npm', args, folder);
      else if (program && program !== '(') await this.#followOne(program, args, folder);
    }
  }

  async #followOne(program: string, args: string[], folder: string): Promise<void> {
    const name = path.basename(program);
    const operands = args.filter((arg) => !arg.startsWith('-'));
    this.programs.add(name);
    const settings = flagValue(args, /^--(?:config|config-file|rcfile|opts)$/);
    for (const file of [settings ?? [], Object.hasOwn(TASK_FILES, name) ? (TASK_FILES[name] ?? []) : []].flat())
      this.files.add(path.join(folder, file));

    if (
      /^(?:npm|pnpm|yarn|bun|turbo|lerna|nx|run-[sp]|npm-run-all2?|concurrently)$/.test(name) ||
      args.includes('--run')
    ) {
      const where = path.join(folder, flagValue(args, /^(?:--prefix|--cwd|--dir|-C)$/) ?? '');
      const everywhere =
        this.#isLost || /^(?:turbo|lerna|nx)$/.test(name) || args.some((arg) => EVERY_WORKSPACE.test(arg));
      const names = operands.map((word) => word.replace(/^npm:/, '').replace(/^(?:t|tst)$/, 'test'));
      for (const manifest of everywhere ? await this.#tree.manifests() : [path.join(where, 'package.json')])
        await this.followScripts(manifest, names);
      if (name === 'concurrently') for (const each of operands) await this.follow(each, folder);
    }
    if (/^g?make$/.test(name)) return this.#followMake(args, folder);
    if (SHELL.test(name) && /^-\w*c$/.test(args.findLast((arg) => arg.startsWith('-')) ?? ''))
      return this.follow(operands[0] ?? '', folder);
    if (!SHELL.test(name) && !INTERPRETER.test(name))
      return program.includes('/') ? this.#followFile(program, folder) : undefined;
    for (const [index, arg] of args.entries()) {
      const flag = args[index - 1] ?? '';
      if (ONLY_READS.test(arg) && !(SHELL.test(name) && arg === '-e')) return;
      if (arg.startsWith('-') || (SHELL.test(name) && /^[-+]\w*o$/.test(flag))) continue;
      if (SHELL.test(name) || /\.\w+$/.test(arg)) await this.#followFile(arg, folder);
      // What comes after the script is only given to it.
      if (SHELL.test(name) || (/\.\w+$/.test(arg) && !PRELOADS.test(flag))) return;
    }
  }

  /** A name may have a `*` in it. */
  async followScripts(manifest: string, wanted: readonly string[]): Promise<void> {
    const all = Json.parse((await this.#tree.read(manifest))?.trim() ?? '')?.entries('scripts') ?? [];
    const isWanted = (script: string): boolean =>
      wanted.some((name) => (name.includes('*') ? script.startsWith(name.split('*')[0] ?? '') : name === script));
    const chosen = all.filter(([script]) => isWanted(script) || isWanted(script.replace(/^(?:pre|post)/, '')));
    this.scripts.set(manifest, new Set([...(this.scripts.get(manifest) ?? []), ...chosen.map(([script]) => script)]));
    for (const [, text] of chosen) await this.follow(text.text() ?? '', path.dirname(manifest));
  }

  async #followMake(args: string[], from: string): Promise<void> {
    const [named, other] = [flagValue(args, /^(?:-f|--file)$/), flagValue(args, /^(?:-C|--directory)$/)];
    const folder = path.join(from, other ?? '');
    const targets = args.filter((arg) => !/^-|=|^\d+$/.test(arg) && arg !== named && arg !== other);
    for (const name of named ? [named] : ['GNUmakefile', 'makefile', 'Makefile']) {
      const file = path.join(folder, name);
      this.targets.set(file, new Set([...(this.targets.get(file) ?? []), ...targets]));
      const { lines, recipes } = makeLines((await this.#tree.read(file)) ?? '', targets);
      for (const included of lines.flatMap((line) => line.match(/^-?include +(\S+)/)?.[1] ?? []))
        this.files.add(path.join(folder, included));
      for (const recipe of recipes) await this.follow(recipe, folder);
    }
  }

  async #followFile(name: string, folder: string): Promise<void> {
    // A variable before a path is most likely a folder on the way from here to the top, or this script's own.
    const rest = name.match(/^\$(?:\w+|\{[^}]*\}|\(.*\))\/(.+)/)?.[1];
    if (rest) {
      for (const each of new Set([folder, '.', ...[...this.files].map((known) => path.dirname(known))]))
        if ((await this.#tree.read(path.join(each, rest))) !== undefined)
          await this.#followFile(path.relative(folder || '.', path.join(each, rest)), folder);
      return;
    }
    const file = path.join(folder, name);
    if (path.isAbsolute(name) || file.startsWith('..') || (PRODUCT.test(name) && !NAMED_AS_A_CHECK.test(name))) return;
    this.files.add(file);
    const text = (await this.#tree.read(file)) ?? '';
    if (!/\.(?:ba)?sh$/.test(file) && !/^#!.*sh\b/.test(text) && (/\.\w+$/.test(file) || text.startsWith('#!'))) return;
    // A script often names its neighbours from its own folder.
    const own = path.relative(folder, path.dirname(file)) || '.';
    await this.follow(
      text.replace(/\$\(dirname [^)]*\)|\$\{0%\/\*\}/g, () => `./${own}`),
      folder,
    );
  }
}
