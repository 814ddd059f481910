// A sandboxed command cannot write to the user's caches, where it could plant code for them to run. It gets its own.
// The base has a set apart from the tasks', so that no agent can make the base fail in the sandbox.

import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { listFolder, removeFile, statOf } from '../../state/files.ts';
import { SECOND } from '../../text/time.ts';

export const cacheFolder = (caches: string, trusted: boolean): string => path.join(caches, trusted ? 'base' : 'work');

/** Where these tools keep what setup fetches, in place of the project's folder. */
const PACKAGES = {
  GOMODCACHE: 'go-modules',
  CARGO_HOME: 'cargo',
  NUGET_PACKAGES: 'nuget',
  PUB_CACHE: 'pub',
};

const CACHES = {
  XDG_CACHE_HOME: 'cache',
  XDG_STATE_HOME: 'state',
  npm_config_cache: 'npm',
  YARN_GLOBAL_FOLDER: 'yarn',
  BUN_INSTALL_CACHE_DIR: 'bun',
  PIP_CACHE_DIR: 'pip',
  UV_CACHE_DIR: 'uv',
  POETRY_CACHE_DIR: 'poetry',
  GOCACHE: 'go-build',
  GRADLE_USER_HOME: 'gradle',
  COMPOSER_CACHE_DIR: 'composer',
  BUNDLE_USER_CACHE: 'bundler',
  CCACHE_DIR: 'ccache',
};

/** Programs that tools have downloaded into the user's cache, and that they must still find. */
const DOWNLOADS = {
  PLAYWRIGHT_BROWSERS_PATH: 'ms-playwright',
  CYPRESS_CACHE_FOLDER: 'Cypress',
  COREPACK_HOME: 'node/corepack',
};

const under = (folder: string, names: Record<string, string>): [string, string][] =>
  Object.entries(names).map(([variable, name]) => [variable, path.join(folder, name)]);

/** The variables that send each tool to `folder`. `cwd` is the project's place in the checkout. */
export function cacheVariables(folder: string, env: NodeJS.ProcessEnv, cwd: string, top: string): NodeJS.ProcessEnv {
  const has = (name: string): boolean => [cwd, top].some((each) => fs.existsSync(path.join(each, name)));
  const home = os.homedir();
  const downloads = under(env.XDG_CACHE_HOME || path.join(home, '.cache'), DOWNLOADS);
  // Only where pnpm is used, since npm warns of a setting that it does not know.
  const store = has('pnpm-lock.yaml') || has('pnpm-workspace.yaml') ? path.join(folder, 'pnpm') : undefined;
  if (has('Cargo.toml'))
    linkSettings(
      env.CARGO_HOME || path.join(home, '.cargo'),
      path.join(folder, 'cargo'),
      /^(?:config|credentials)(?:\.toml)?$|^bin$/,
    );
  if (has('gradlew') || has('build.gradle') || has('build.gradle.kts'))
    linkSettings(
      env.GRADLE_USER_HOME || path.join(home, '.gradle'),
      path.join(folder, 'gradle'),
      /^(?:gradle\.properties|init\..*)$/,
    );
  return {
    ...Object.fromEntries(under(folder, { ...PACKAGES, ...CACHES })),
    ...Object.fromEntries(downloads.filter(([variable, place]) => !env[variable] && statOf(place))),
    // Otherwise each checkout would leave an environment behind.
    POETRY_VIRTUALENVS_IN_PROJECT: 'true',
    PIPENV_VENV_IN_PROJECT: '1',
    NPM_CONFIG_CACHE: undefined,
    YARN_CACHE_FOLDER: undefined,
    ...(store && { npm_config_store_dir: store, pnpm_config_store_dir: store }),
    ...(has('go.mod') || has('go.work') ? goProxy() : {}),
    ...(has('pom.xml') && {
      MAVEN_OPTS: `${env.MAVEN_OPTS ?? ''} -Dmaven.repo.local=${folder}/maven -Dmaven.repo.local.tail=${home}/.m2/repository`,
    }),
  };
}

/** Some tools keep their settings beside their cache. */
function linkSettings(from: string, to: string, names: RegExp): void {
  // An earlier command may have left a link here, which would lead these writes out of the cache.
  if (fs.lstatSync(to, { throwIfNoEntry: false })?.isDirectory() === false) removeFile(to);
  fs.mkdirSync(to, { recursive: true });
  for (const name of listFolder(from).filter((each) => names.test(each) && !listFolder(to).includes(each)))
    fs.symlinkSync(path.join(from, name), path.join(to, name));
}

/** Go can read the user's modules as a proxy, so those that they have need no network. */
function goProxy(): NodeJS.ProcessEnv {
  const { status, stdout } = spawnSync('go', ['env', 'GOMODCACHE', 'GOPROXY'], {
    cwd: '/',
    encoding: 'utf8',
    timeout: 30 * SECOND,
  });
  const [modules, proxy = ''] = status === 0 ? stdout.split('\n') : [];
  return modules ? { GOPROXY: `${pathToFileURL(path.join(modules, 'cache/download'))},${proxy}` } : {};
}

/** For an agent, which must find the packages that a sandboxed setup has fetched for its worktree. */
export function packageVariables(folder: string): NodeJS.ProcessEnv {
  const isFilled = (place: string): boolean =>
    listFolder(place).some((name) => !fs.lstatSync(path.join(place, name)).isSymbolicLink());
  return Object.fromEntries(under(folder, PACKAGES).filter(([, place]) => isFilled(place)));
}
