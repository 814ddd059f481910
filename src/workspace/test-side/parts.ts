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

function manifestParts(file: string, { scripts, programs }: Executed): Parts {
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
        ...RUNNER_KEYS.map((key) => ['', key]),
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
        ...Object.fromEntries(RUNNER_KEYS.map((key) => [key, theirs.get(key).value])),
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
  [/^(?:Cargo|config)\.toml$/, /^\s*(?:test|doctest|autotests|harness|runner)\s*=.*/gm],
  [/^pom\.xml$/, /^.*(?:skipTests|test\.skip|[fF]ailure\.?[iI]gnore|<exclude>|<skip>).*/gm],
  [/^build\.gradle(?:\.kts)?$/, /^.*(?:ignoreFailures|enabled\s*=?\s*false|excludeTests|onlyIf).*/gm],
];

export function partsOf(file: string, executed: Executed): Parts | undefined {
  const name = path.basename(file);
  const targets = executed.targets.get(file);
  if (targets) return { testPart: (text) => (text ? makeLines(text, [...targets]).lines.join('\n') : '') };
  if (name === 'package.json') return manifestParts(file, executed);
  if (/^(?:pyproject\.toml|setup\.cfg|tox\.ini)$/.test(name)) return SECTIONS;
  const [, part] = SWITCHES.find(([pattern]) => pattern.test(name)) ?? [];
  return part && { testPart: (text) => text.match(part)?.join('\n') ?? '' };
}
