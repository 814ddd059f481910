// Which packages a change adds, removes or moves to another version.

import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { Range } from '../git/diff.ts';
import { readBlob } from '../git/diff.ts';
import type { Git } from '../git/git.ts';
import { Json } from '../providers/json.ts';
import { isLockFile } from './manifests.ts';

type Packages = [name: string, version: string][];

const matches = (text: string, pattern: RegExp): Packages =>
  [...text.matchAll(pattern)].map(([, name = '', version = '']) => [name, version.trim()]);

const REQUIREMENT = /^\s*([A-Za-z0-9][\w.-]*)(.*?)(?:\s#.*|\\)?$/gm;

/** The lists and tables of dependencies in JSON or TOML, however deep they lie. */
function listed(json: Json, isList = false): Packages {
  if (isList && Array.isArray(json.value))
    return json.list('').flatMap((item) => matches(item.text() ?? '', REQUIREMENT));
  return json.entries('').flatMap(([key, item]): Packages => {
    if (isList) return Array.isArray(item.value) ? listed(item, true) : [[key, JSON.stringify(item.value)]];
    return listed(
      item,
      /dependencies$|^(?:dependency-groups|require(?:s|-dev)?|overrides|resolutions|(?:dev-)?packages)$/i.test(key),
    );
  });
}

const READERS: [file: RegExp, read: (text: string) => Packages][] = [
  [/^(?:package|composer)\.json$/, (text) => listed(new Json(JSON.parse(text)))],
  [/^(?:pyproject\.toml|Cargo\.toml|Pipfile)$/, (text) => listed(new Json(parseToml(text)))],
  [/\.(?:txt|in)$/, (text) => matches(text, REQUIREMENT)],
  [
    /^go\.(?:mod|sum)$/,
    (text) => matches(text, /^\s*(?:require |replace )?([\w.-]+\.[\w./~-]+) ((?:v\d|=>).*?)(?:\/\/.*)?$/gm),
  ],
  [/^Gemfile$|\.gemspec$/, (text) => matches(text, /(?:^\s*gem|_dependency)[ (]+["']([^"']+)["'](.*)/gm)],
  [
    /^pom\.xml$/,
    (text) => matches(text, /<dependency>[\s\S]*?<artifactId>(.*?)<\/artifactId>([\s\S]*?)<\/dependency>/g),
  ],
  [/^build\.gradle/, (text) => matches(text, /["']([\w.-]+:[\w.-]+):([^"']+)["']/g)],
  [/\.csproj$/, (text) => matches(text, /<PackageReference Include="([^"]+)"(.*)/g)],
  [
    /^(?:package-lock|npm-shrinkwrap)\.json$/,
    (text) =>
      new Json(JSON.parse(text))
        .entries('packages')
        .filter(([place]) => place.includes('node_modules/'))
        .map(([place, item]) => [
          place.replace(/.*node_modules\//, ''),
          `${item.text('version')} ${item.text('integrity')}`,
        ]),
  ],
  [
    /^(?:yarn\.lock|pnpm-lock\.yaml)$/,
    (text) => matches(text, /^ {0,2}["']?\/?(@?[\w./-]+)@(.*:(?:\n +version.*)?)$/gm),
  ],
  [/^Gemfile\.lock$/, (text) => matches(text, /^ {4}(\S+) \((.*)\)$/gm)],
  [/\.lock$/, (text) => matches(text, /^name = "(.+)"\r?\nversion = "(.+)"/gm)],
];

function versionsIn(file: string, text: string | undefined): Map<string, string> {
  const versions = new Map<string, string>();
  try {
    const [, read] = READERS.find(([name]) => name.test(path.basename(file))) ?? [];
    for (const [name, version] of (text && read?.(text.trim())) || [])
      versions.set(name, `${versions.get(name) ?? ''} ${version}`);
  } catch {
    // A manifest that cannot be read names no packages, and fails the gates that read it.
  }
  return versions;
}

/** `files` are the manifests and lock files that differ. Lock files are read only if the manifests show nothing. */
export async function changedPackages(git: Git, { from, to }: Range, files: readonly string[]): Promise<string[]> {
  const changes = new Set<string>();
  for (const group of [files.filter((file) => !isLockFile(file)), files.filter(isLockFile)]) {
    for (const file of changes.size > 0 ? [] : group.slice(0, 100)) {
      const [before, after] = [
        versionsIn(file, await readBlob(git, from, file)),
        versionsIn(file, await readBlob(git, to, file)),
      ];
      for (const name of new Set([...after.keys(), ...before.keys()]))
        if (before.get(name) !== after.get(name))
          changes.add(`${before.has(name) ? (after.has(name) ? 'changed' : 'removed') : 'added'} ${name}`);
    }
  }
  return [...changes];
}
