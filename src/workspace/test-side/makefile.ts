/** The lines of a Makefile that bear on some targets, or on its first: their rules, the variables that those use, and the rest. */
export function makeLines(text: string, targets: readonly string[]): { lines: string[]; recipes: string[] } {
  const blocks = (
    text
      .replace(/\\\r?\n\s*/g, ' ')
      .replace(/^ *#.*\n/gm, '')
      .match(/^[^\t\r\n].*(?:\s*\n\t.*)*/gm) ?? []
  ).map((block) => {
    const variable = block.match(/^\s*([\w.-]+)\s*(?:::?|[?+!])?=/)?.[1];
    const rule = variable ? undefined : block.match(/^([^:=\n]+)::?(?!=)/)?.[1]?.trim();
    return { block, variable, targets: rule?.split(/\s+/) };
  });
  const first = blocks.flatMap((each) => each.targets ?? []).find((name) => !/^\.|%/.test(name));
  const words = new Set([
    ...(targets.length > 0 ? targets : [first ?? '']),
    'SHELL',
    '.SHELLFLAGS',
    'MAKEFLAGS',
    '.DEFAULT_GOAL',
  ]);
  // A rule whose target is a pattern or a variable may be for anything.
  const bears = ({ variable, targets: names }: (typeof blocks)[number]): boolean =>
    variable
      ? words.has(variable)
      : (names?.some((name) => name !== '.PHONY' && (words.has(name) || /^\.[A-Z]|[%$]/.test(name))) ?? true);
  for (let size = 0; size !== words.size; ) {
    size = words.size;
    for (const { block } of blocks.filter(bears)) for (const word of namesUsed(block)) words.add(word);
  }
  const lines = blocks.filter(bears).map(({ block }) => block);
  // Without this a file or folder of the target's name would make it do nothing.
  const phony = targets.filter((name) =>
    blocks.some((each) => each.targets?.includes('.PHONY') && each.block.split(/\s+/).includes(name)),
  );
  const values = new Map([
    ['MAKE', 'make'],
    ...blocks.flatMap(({ block, variable }): [string, string][] =>
      variable ? [[variable, block.slice(block.indexOf('=') + 1).trim()]] : [],
    ),
  ]);
  const expand = (line: string): string =>
    line.replace(/\$[({](\w+)[)}]/g, (_, name: string) => values.get(name) ?? `$${name}`);
  const recipes = lines
    .flatMap((block) => block.match(/(?<=^\t[@+-]*)[^@+-].*/gm) ?? [])
    .map(expand)
    .map(expand);
  return { lines: [...lines, ...phony], recipes };
}

/** Its prerequisites, the variables in it, and the targets of a `make` that it runs. */
function namesUsed(block: string): string[] {
  const [head = ''] = block.split('\n');
  const parts = [head.replace(/^[^:=]*|#.*/g, ''), ...(block.match(/\$[({][^)}]*|(?:\bmake|MAKE[)}]) .*/g) ?? [])];
  return parts.join(' ').match(/[\w./-]+/g) ?? [];
}
