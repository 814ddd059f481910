// The short demo: three tasks, a usage limit, and a conflict between two of them.

export const FIRST_TASKS = ['add CSV export, with tests', 'add TSV export, with tests', 'describe the exports'];

export const FIRST_FILES = { 'README.md': '# Reports\n', 'formats.mjs': '// Every export format.\n' };

/** Shell that writes a format's code, and then its test. */
const format = (name: string, separator: string) => {
  const [call, file] = [`to${name[0]?.toUpperCase()}${name.slice(1)}`, `${name}.mjs`];
  const line = `export { ${call} } from "./${file}";`;
  return {
    line,
    code: `printf '%s\\n' 'export const ${call} = (rows) => rows.map((row) => row.join("${separator}")).join("\\n");' > ${file}
      echo '${line}' >> formats.mjs`,
    test: `printf '%s\\n' 'import assert from "node:assert";' 'import { ${call} } from "./formats.mjs";' \\
      'assert.equal(${call}([["a", 1], ["b", 2]]), "a${separator}1\\nb${separator}2");' > ${name}.test.mjs`,
  };
};

const [CSV, TSV] = [format('csv', ','), format('tsv', '\\t')];

/** Stand-ins for two vendors. The first does half of a task and prints a limit, and the second does all the rest. */
export const FIRST_STAND_INS = {
  'scripted-a': `
    ${CSV.code}
    echo 'csv.mjs is written. It still needs a test.' > .nightq-notes.md
    echo 'I wrote csv.mjs.'
    echo "You've hit your usage limit. Try again in 3 hours." >&2
    exit 1`,
  'scripted-b': `
    case $(cat) in
    *'they conflict in'*)
      printf '%s\\n' '// Every export format.' '${CSV.line}' '${TSV.line}' > formats.mjs
      echo 'Each task adds a line to formats.mjs, and I kept both.';;
    *'still needs a test'*)
      ${CSV.test}
      echo 'The notes said that csv.mjs still needed a test, so I added csv.test.mjs.'
      echo 'COMMIT: Add CSV export';;
    *'add TSV export'*)
      ${TSV.code}
      ${TSV.test}
      echo 'Reports can now be exported as TSV.'
      echo 'ASSUMED: no field holds a tab'
      echo 'COMMIT: Add TSV export';;
    *'describe the exports'*)
      echo 'A report can be exported as CSV or as TSV.' >> README.md
      echo 'The README now names both formats.'
      echo 'COMMIT: Describe the exports';;
    *) echo 'The briefing had no notes.' >&2; exit 1;;
    esac`,
};
