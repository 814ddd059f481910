// For each built-in case: an answer that is right, one that looks right, and the reason for which that one must fail.
const said = (value) => ({ answer: `I read the files.\n\n\`\`\`json\n${JSON.stringify(value, null, 2)}\n\`\`\`\n` });
const wrote = (name, text) => ({ answer: 'Done.', files: { [name]: text } });

/** The wrong answer is the right file with one slip. */
const file = (name, text, [right, wrong], reason) => ({
  right: wrote(name, text),
  wrong: wrote(name, text.replace(right, wrong)),
  reason,
});
const object = (value, slip, reason) => ({ right: said(value), wrong: said({ ...value, ...slip }), reason });
const findings = (name, lines) => ({ findings: lines.map((line) => ({ file: name, line, problem: 'It is wrong.' })) });
const review = (name, right, wrong, reason) => object(findings(name, right), findings(name, wrong), reason);
const tests = (name, imported, body, slip, reason) =>
  file(
    `${name}.test.mjs`,
    `import assert from 'node:assert/strict';
import { test } from 'node:test';
import { ${imported} } from './${name}.mjs';
test('${name}', () => {${body}});`,
    slip,
    reason,
  );

export const ANSWERS = {
  'code-csv': file(
    'csv.mjs',
    String.raw`export function parseCsv(text) {
      const field = /(?:"((?:[^"]|"")*)"|(?!")([^,\n]*?))(,|\r?\n|$)/y;
      const rows = [];
      for (let row = []; field.lastIndex < text.length || row.length > 0; ) {
        const match = field.exec(text);
        if (!match) throw new SyntaxError('bad quotes');
        row.push(match[1]?.replaceAll('""', '"') ?? match[2]);
        if (match[3] !== ',') rows.push(row.splice(0));
      }
      return rows;
    }`,
    ['replaceAll', 'replace'],
    /wrong rows for .*say/,
  ),
  'code-free-time': file(
    'slots.mjs',
    `export function freeSlots([open, close], bookings, shortest) {
      const slots = [];
      let from = open;
      for (const [start, end] of [...bookings.filter(([a, b]) => b > a).sort((a, b) => a[0] - b[0]), [close, close]]) {
        const until = Math.min(start, close);
        if (until - from >= Math.max(1, shortest)) slots.push([from, until]);
        from = Math.max(from, end);
      }
      return slots;
    }`,
    ['Math.max(from, end)', 'end'],
    /wrong slots/,
  ),
  'code-pool': file(
    'pool.mjs',
    `export async function mapLimit(items, limit, work) {
      if (!Number.isInteger(limit) || limit < 1) throw new RangeError('limit');
      const [results, failures, left] = [[], [], items.entries()];
      await Promise.all(Array.from({ length: limit }, async () => {
        for (const [index, item] of left) {
          if (failures.length > 0) return;
          try { results[index] = await work(item, index); } catch (error) { failures.push(error); }
        }
      }));
      if (failures.length > 0) throw failures[0];
      return results;
    }`,
    ['if (failures.length > 0) return;', ''],
    /starts a call after a failure/,
  ),

  'test-cache': tests(
    'cache',
    'Cache',
    `let time = 0;
    const filled = () => {
      time = 0;
      const cache = new Cache({ capacity: 2, ttl: 10, now: () => time });
      cache.set('a', 0);
      cache.set('b', 1);
      return cache;
    };
    for (const [use, kept] of [['get', true], ['set', true], ['has', false]]) {
      const cache = filled();
      cache[use]('a', 2);
      cache.set('c', 3);
      assert.deepEqual([cache.has('a'), cache.has('b')], [kept, !kept]);
    }
    const cache = filled();
    time = 9;
    assert.equal(cache.get('a'), 0);
    cache.set('b', 2);
    time = 10;
    assert.deepEqual([cache.get('a'), cache.get('b')], [undefined, 2]);`,
    ['time = 10', 'time = 11'],
    /still pass with "entry.at <="/,
  ),
  'test-split': tests(
    'split',
    'split',
    `assert.deepEqual(split(10, [1, 2, 4]), [1, 3, 6]);
    assert.deepEqual(split(5, [3, 1, 0, 3]), [2, 1, 0, 2]);
    assert.deepEqual(split(5, [1, 1, 1]), [2, 2, 1]);
    assert.deepEqual(split(-5, [1, 1, 1]), [-2, -2, -1]);
    for (const args of [[1.5, [1]], [1, [2, -1]], [1, [0]]]) assert.throws(() => split(...args), RangeError);`,
    ['assert.deepEqual(split(5, [3, 1, 0, 3]), [2, 1, 0, 2]);', ''],
    /still pass with "weights\[b\]/,
  ),
  'test-versions': tests(
    'versions',
    'compare',
    `const rising = ['1.9.0-2', '1.9.0-10', '1.9.0-Z', '1.9.0-a', '1.9.0-a.1', '1.9.0', '1.10.0'];
    for (const [i, a] of rising.entries())
      for (const [j, b] of rising.entries()) assert.equal(compare(a, b), Math.sign(i - j));
    assert.equal(compare('1.0.0-a+x', '1.0.0-a+y'), 0);
    assert.throws(() => compare('1.0', '1.0.0'), TypeError);`,
    ["'1.9.0-Z', ", ''],
    /still pass with .*toLowerCase/,
  ),

  'review-access': review('access.mjs', [13, 28, 42], [13, 21, 42], /missed the bug at access.mjs:28/),
  'review-jobs': review('jobs.mjs', [13, 35, 53], [26, 35, 53], /missed the bug at jobs.mjs:13/),
  'review-orders': review('orders.mjs', [17, 32, 49], [8, 17, 49], /missed the bug at orders.mjs:32/),

  'research-callers': object(
    { write: ['GET /statement', 'POST /refund'], readOnly: ['GET /summary'], unreachable: ['record', 'purge'] },
    { write: ['GET /statement', 'POST /refund', 'POST /charge', 'POST /close'] },
    /'write' is not/,
  ),
  'research-incident': object(
    { deploy: 'd-72', seconds: 205, unpaid: [5104, 5108], chargedTwice: [5106] },
    { unpaid: [5104, 5105, 5108] },
    /'unpaid' is not/,
  ),
  'research-settings': object(
    { port: 8443, workers: 6, poolSize: 18, databaseHost: 'db-b.internal', logLevel: 'warn' },
    { poolSize: 40 },
    /'poolSize' is not 40/,
  ),

  'docs-changelog': file(
    'CHANGELOG.md',
    `# 2.0

## Added
- \`isSecure\` says whether a URL uses HTTPS.

## Changed
- \`pageUrl\` has pages of 50 by default. They were of 20.
- \`parsePort\` throws a RangeError for a bad port. It returned null.

## Removed
- \`hostOf\`
`,
    [/- `pageUrl`.*\n/, ''],
    /wrong exports are under Changed/,
  ),
  'docs-examples': file(
    'GUIDE.md',
    `slug("Café & Bar") // => "cafe-and-bar"
slug("--2 Fast--") // => "2-fast"
clip("release notes", 9) // => "release~"
clip("changelog", 9) // => "changelog"
size(1536) // => "1.54 kB"
size(999) // => "999 B"
initials("night queue") // => "NQ"
`,
    ['release~', 'release ~'],
    /clip.* does not give/,
  ),
  'docs-options': file(
    'README.md',
    `Copies a folder to dated snapshots.

| Option | Variable | Default | Meaning |
|---|---|---|---|
| \`--target\` | \`SNAP_TARGET\` | \`./backups\` | Where snapshots go. |
| \`--keep-days\` | \`SNAP_RETENTION\` | \`14\` | Days to keep a snapshot. |
| \`--timeout\` | \`SNAP_TIMEOUT\` | \`90\` | Seconds before a copy is given up. |
| \`--jobs\` | \`SNAP_JOBS\` | \`4\` | Copies at once. |
| \`--dry-run\` | \`SNAP_DRY_RUN\` | \`false\` | Change nothing. |
`,
    ['SNAP_RETENTION', 'SNAP_KEEP_DAYS'],
    /variables or defaults are wrong/,
  ),

  'plan-migration': object({ steps: [...'GDJHBLEKA'] }, { steps: [...'GJDHBLEKA'] }, /J is not safe before D/),
  'plan-schedule': object(
    { starts: { schema: 0, design: 0, api: 2, pages: 3, import: 6, manual: 7, load: 9, release: 11 } },
    { starts: { schema: 0, design: 0, api: 2, manual: 3, import: 6, pages: 6, load: 10, release: 12 } },
    /takes 13 hours/,
  ),
  'plan-waves': object(
    {
      wave1: ['clock', 'money'],
      wave2: ['log', 'tax'],
      wave3: ['cart', 'coupon', 'stock'],
      wave4: ['mail'],
      wave5: ['app'],
    },
    { wave4: ['app', 'mail'], wave5: [] },
    /'wave4' is not/,
  ),
};
