// Files that are partly code and partly the test side, such as a manifest with a test script.

import path from 'node:path';
import { Json } from '../../providers/json.ts';
import type { Executed } from './executed.ts';
import { makeLines } from './makefile.ts';

export interface Parts {
  /** What in the file bears on the tests. */
  testPart(text: string): string;
  /** The file with the code of one version and the test part of another. Without this, it is taken whole. */
  cross?(code: string, tests: string): string;
}

const RUNNER_KEYS = ['jest', 'mocha', 'ava', 'tap', 'nyc', 'c8', 'vitest', 'jasmine'];
const DEPENDENCIES = ['dependencies', 'devDependencies'];

const fieldsOf = (json: Json | undefined, key = ''): Record<string, unknown> =>
  Object.fromEntries(json?.entries(key).map(([name, item]) => [name, item.value]) ?? []);

/** Whether a list of packages, of which a suite tests each, has lost one. Gaining one is no change to the gate. */
const isNarrowed = (before: readonly string[], after: readonly string[]): boolean =>
  before.some((each) => !after.includes(each) && !after.includes(`${path.dirname(each)}/*`)) ||
  after.some((each) => each.startsWith('!') && !before.includes(each));

function membersOf(name: string, text: string): string[] {
  if (name === 'pnpm-workspace.yaml')
    return text.match(/^packages:.*(?:\n(?!\w).*)*/m)?.[0].match(/[!\w.*/@][\w.*/@-]*/g) ?? [];
  if (name === 'go.work') return text.match(/(?<!\S)\.\S*/g) ?? [];
  const json = name === 'package.json' ? Json.parse(text.trim()) : undefined;
  return [...(json?.list('workspaces') ?? []), ...(json?.list('workspaces.packages') ?? [])].flatMap(
    (item) => item.text() ?? [],
  );
}

export const mayHaveParts = (file: string, executed: Executed): boolean =>
  /(?:^|\/)(?:pnpm-workspace\.yaml|go\.work)$/.test(file) || partsOf(file, executed, '', '') !== undefined;

function manifestParts(file: string, { scripts, programs }: Executed, narrowed: boolean): Parts {
  const keys = narrowed ? [...RUNNER_KEYS, 'workspaces'] : RUNNER_KEYS;
  const executed = [...(scripts.get(file) ?? [])];
  const parse = (text: string): Json | undefined => Json.parse(text.trim());
  /** A runner that no longer comes from the registry may be anything. */
  const ownRunners = (json?: Json): [string, string][] =>
    DEPENDENCIES.flatMap((kind) =>
      [...programs].flatMap((name): [string, string][] =>
        /^(?!workspace:|catalog:).*[:/]/.test(String(fieldsOf(json, kind)[name] ?? '')) ? [[kind, name]] : [],
      ),
    );
  return {
    testPart(text) {
      const json = parse(text);
      const named = [
        ...executed.map((name) => ['scripts', name]),
        ...keys.map((key) => ['', key]),
        ...ownRunners(json),
      ];
      return JSON.stringify(
        named.flatMap(([table, name = '']) =>
          [fieldsOf(json, table)[name]].flatMap((value) => (value === undefined ? [] : [[name, value]])),
        ),
      );
    },
    cross(code, tests) {
      const [ours, theirs] = [parse(code), parse(tests)];
      if (!ours || !theirs) return tests;
      const whole = {
        ...fieldsOf(ours),
        ...Object.fromEntries(keys.map((key) => [key, theirs.get(key).value])),
      };
      for (const [table = '', name = ''] of [
        ...executed.map((each) => ['scripts', each]),
        ...ownRunners(ours),
        ...ownRunners(theirs),
      ])
        whole[table] = { ...fieldsOf(new Json(whole), table), [name]: fieldsOf(theirs, table)[name] };
      return `${JSON.stringify(whole, null, 2)}\n`;
    },
  };
}

const RUNNER_SECTION = /^\[(?:tool[.:])?(?:pytest|coverage|tox)\b/;

const sections = (text: string, ofRunner: boolean): string[] =>
  text.split(/^(?=\[)/m).flatMap((section) => (RUNNER_SECTION.test(section) === ofRunner ? section.trim() || [] : []));

const SECTIONS: Parts = {
  testPart: (text) => sections(text, true).join('\n'),
  cross: (code, tests) => `${[...sections(code, false), ...sections(tests, true)].join('\n\n')}\n`,
};

/** In these, what matches can switch tests off. */
const SWITCHES: [file: RegExp, part: RegExp][] = [
  [/^\.(?:npmrc|yarnrc)$/, /^.*(?:script-shell|node-options|ignore-scripts|workspace).*/gm],
  [/^vite\.config\.\w+$/, /\btest\s*:[\s\S]*/g],
  [
    /^conftest\.py$/,
    /^def pytest_(?:collect|ignore|runtest|sessionfinish|pyfunc|cmdline|unconfigure).*(?:\n+[ \t].*)*|^.*(?:collect_ignore|\b_?exit\().*/gm,
  ],
  [
    /_test\.go$/,
    /^func TestMain\((?:(?!.*\.Run\(\))(?:.*\}$|.*\n(?:(?!.*\.Run\(\)).*\n)*?\})|(?:.*\n(?!\}))*?.*os\.Exit\(0\))/gm,
  ],
  [/^(?:Cargo|config)\.toml$/, /^\s*(?:test|doctest|autotests|harness|runner)\s*=.*/gm],
  [/^pom\.xml$/, /^.*(?:skipTests|test\.skip|[fF]ailure\.?[iI]gnore|<exclude>|<skip>).*/gm],
  [/^build\.gradle(?:\.kts)?$/, /^.*(?:ignoreFailures|enabled\s*=?\s*false|excludeTests|onlyIf).*/gm],
];

export function partsOf(file: string, executed: Executed, before: string, after: string): Parts | undefined {
  const name = path.basename(file);
  const narrowed = isNarrowed(membersOf(name, before), membersOf(name, after));
  const targets = executed.targets.get(file);
  if (targets) return { testPart: (text) => (text ? makeLines(text, [...targets]).lines.join('\n') : '') };
  if (name === 'package.json') return manifestParts(file, executed, narrowed);
  if (narrowed) return { testPart: (text) => text };
  if (/^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name)) return SECTIONS;
  const [, part] = SWITCHES.find(([pattern]) => pattern.test(name)) ?? [];
  return part && { testPart: (text) => text.match(part)?.join('\n') ?? '' };
}
