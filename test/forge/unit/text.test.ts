import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { inert, inertLine } from '../../../src/forge/text.ts';

const markdown = new MarkdownIt({ html: true });
const seen = (text) => text.replaceAll('\u200b', '');

const MENTION = /@[\w.]/;
const CLOSING =
  /(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)[\s:*_`]+(?:issues? +)?(?:[\w./-]*#\d|[A-Z]+-\d|<?https?:|\[issue:)/i;

const REFERENCES = [
  '#12',
  'team/project#12',
  'project#12',
  'GH-12',
  'gl-12',
  'KEY-12',
  '[issue:12]',
  'issues #1, #2 and #3',
  'https://github.com/team/project/issues/12',
  'https://gitlab.example.com/team/tools/project/-/work_items/12',
];

test.each([inert, inertLine])('%o closes no issue and mentions nobody, and reads the same', (make) => {
  for (const keyword of ['Closes', 'FIXED:', 'resolving', 'Implements', '**fixes**', '`fix', 'fi\u200bxes'])
    for (const reference of REFERENCES) {
      const text = `It ${keyword} ${reference}${keyword.startsWith('`') ? '`' : ''} for @someone and (@team/all).`;
      expect(make(text)).not.toMatch(CLOSING);
      expect(make(text)).not.toMatch(MENTION);
      expect(make(text)).not.toMatch(/#\d|G[HL]-\d/i);
      expect(seen(make(text))).toBe(seen(text));
    }
  expect(make(`Fixes${' '.repeat(5000)}https://github.com/a/b/issues/1`)).not.toMatch(CLOSING);
  expect(`${make('This fixes')} #12`).not.toMatch(CLOSING);
  expect(`${make('Ask @')}someone`).not.toMatch(MENTION);
});

test.each([inert, inertLine])('%o cannot switch the checks off, run a quick action or hide words', (make) => {
  for (const mark of ['[skip ci]', '[CI SKIP]', '[no ci]', '[skip actions]', '[ci-skip]', 'skip-checks: true'])
    expect(make(`Tidy ${mark}`)).not.toContain(mark);
  for (const text of ['/merge', 'a\n/approve', 'a\r/close', '```\n/merge\n```', '\u200b/merge', ' /merge'])
    expect(make(text)).not.toMatch(/^\s*\//m);
  expect(make('a\u{e0041}\u{e0042}\x1b[8mb')).toBe('ab');
});

test('ordinary text is left as it is', () => {
  const account =
    'Fix the parser, and close its file.\n\n- **Added** `parse_all()` in src/a.ts\n  1. x < y && z\n\nSee https://example.com/a?b=1&c=2.';
  expect(inert(account)).toBe(account);
  for (const title of ['Fix utf8 in C# files', 'fix(parser): keep Array<T>', 'Réparer 日本語 👩‍💻'])
    expect(inertLine(title)).toBe(title);
  expect(inertLine('  One\r\n\ttwo\u2028three ')).toBe('One two three');
});

test("a model's headings and blocks of code stay readable", () => {
  const html = seen(
    markdown.render(inert('## Summary\n\nIt costs $5.\n```ts\nif (a<b) f(__x__);\n```\nDone <!-- or not -->')),
  );
  expect(html).toBe(
    '<p><strong>Summary</strong></p>\n<p>It costs $5.</p>\n<p><code>if (a&lt;b) f(__x__);</code></p>\n<p>Done &lt;!-- or not --&gt;</p>\n',
  );
});

const PIECES = [
  ...['\n', '\n', '\n\n', '\r', ' ', '    ', '\t', 'a', '1', '- ', '* ', '1. ', '> ', '# ', '#', '-', '*', '_', '**'],
  ...[
    '`',
    '``',
    '```',
    '~~~',
    '\\',
    '---',
    '===',
    '>>>',
    '$$',
    '|',
    '-|-',
    '<',
    '>',
    '!',
    '[',
    ']',
    '(',
    ')',
    ':',
    '&',
    ';',
  ],
  ...['<!--', '</details>', '<img src=x>', '![a](http://x/y)', '[a]: http://x', '![known]', '&#64;', '&commat;'],
  ...['@', '@a', 'fixes ', '#1', 'http://x/issues/1', '/merge', '/', '\u200b', '\u2028'],
];
const HARMLESS =
  /^(?:inline|text|softbreak|hardbreak|code_inline|code_block|(?:paragraph|strong|em|s|link|\w+_list|list_item)_\w+)$/;

test('no text makes more than paragraphs and lists, or changes what comes after it', () => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 14, size: 'max' }).map((pieces) => pieces.join(''));
  fc.assert(
    fc.property(texts, fc.constantFrom('Before\n\n', 'Before\n', '- Before: '), (text, before) => {
      const safe = inert(text);
      const body = `${before}${safe}\n\n## After\n\n[known]: http://own`;
      const tokens = markdown.parse(body, {}).flatMap((token) => [token, ...(token.children ?? [])]);
      expect(tokens.map(({ type }) => type).filter((type) => !HARMLESS.test(type))).toEqual([
        'heading_open',
        'heading_close',
      ]);
      expect(markdown.render(body)).not.toContain('href="http://x');
      expect(markdown.render(body)).toMatch(/<h2>After<\/h2>\n$/);
      expect(markdown.render(`${before}${safe} \`after\``)).toMatch(/<code>after<\/code>|`after`\n<\/code><\/pre>/);
      expect(markdown.parse(`\`\`\`\n${safe}\n\`\`\``, {})).toHaveLength(1);
      for (const shown of [safe, inertLine(text), markdown.render(safe)]) expect(shown).not.toMatch(MENTION);
      for (const shown of [safe, inertLine(text)]) {
        expect(shown).not.toMatch(CLOSING);
        expect(shown).not.toMatch(/^\//m);
      }
    }),
    { numRuns: Number(process.env.ROUNDS ?? 2000) },
  );
});
