// Fetches a release, and makes of it what a checkout of its repository would hold.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { cachedFolder } from './cache.mjs';
import { testScript } from './projects.mjs';
import { asJson, manifestOf, readTree } from './trees.mjs';

/** `npm run` passes its settings down, and some of them name this repository. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^npm_(config_local_prefix|package_|lifecycle_)/.test(name)),
);
const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

export const registry = () => run(undefined, 'npm', 'config', 'get', 'registry').trim();

function unpacked(name, version) {
  const folder = cachedFolder('releases', [name, version], (draft) => {
    const [{ filename }] = JSON.parse(run(draft, 'npm', 'pack', `${name}@${version}`, '--json', '--ignore-scripts'));
    run(draft, 'tar', 'xzf', filename, '--strip-components=1');
    fs.rmSync(path.join(draft, filename));
  });
  return readTree(folder);
}

/** The folder that holds this manifest's node_modules and lock file. Releases with the same needs share one. */
export function installed({ dependencies, devDependencies }) {
  const needs = { dependencies, devDependencies };
  return cachedFolder('installs', needs, (draft) => {
    fs.writeFileSync(path.join(draft, 'package.json'), asJson(needs));
    run(draft, 'npm', 'install', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund');
  });
}

function lockFor(manifest) {
  const lock = JSON.parse(fs.readFileSync(path.join(installed(manifest), 'package-lock.json'), 'utf8'));
  const { name, version } = manifest;
  const packages = { ...lock.packages, '': { ...lock.packages[''], name, version } };
  return { ...lock, name, version, packages };
}

/** Linters, coverage and browsers are trimmed away, alike in every release. Packages ship no lock file, so one is made. */
export function release(project, version) {
  const tree = unpacked(project.name, version);
  const shipped = manifestOf(tree);
  const tools = Object.entries(shipped.devDependencies ?? {}).filter(([name]) => project.tools.includes(name));
  const manifest = { ...shipped, scripts: { test: testScript(project) }, devDependencies: Object.fromEntries(tools) };
  return {
    ...tree,
    '.gitignore': 'node_modules\n',
    'package.json': asJson(manifest),
    'package-lock.json': asJson(lockFor(manifest)),
  };
}
