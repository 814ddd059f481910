import { dotted, quotaText, stateText } from '../../terminal/format.ts';
import { paint, print, printJson, printPainted } from '../../terminal/print.ts';
import { table, wrap } from '../../terminal/table.ts';
import { count, tokensText } from '../../text/amounts.ts';
import { oneLine, plain } from '../../text/plain.ts';
import { clock, span } from '../../text/time.ts';
import { report as makeReport, type Report, type TaskReport } from '../../views/report.ts';
import { explainBehind } from '../../views/upstream.ts';
import type { Call } from '../call.ts';

const GROUPS = [
  ['ready', 'Ready to merge', 'green'],
  ['attention', 'Needs you', 'red'],
  ['open', 'Still going', 'cyan'],
  ['done', 'Nothing left to do', 'bold'],
] as const;

const PROVIDER_HEADINGS = ['Provider', 'Share', 'Attempts', 'State', 'Quota left'];

export async function report({ dir, flags }: Call<{ since?: string; markdown?: boolean }>): Promise<void> {
  const result = await makeReport(dir, flags.since);
  if (flags.json) printJson(result);
  else if (flags.markdown) print(markdown(result));
  else printPainted(await forTerminal(result));
}

/** The agent's and the reviewer's own words. */
function said({ summary: account, assumed, remarks }: TaskReport): string[] {
  return [
    ...(account ? [`"${oneLine(account, 201)}"`] : []),
    ...assumed.map((each) => `Assumed: ${each}`),
    ...(remarks ? [`Reviewer: ${oneLine(remarks, 201)}`] : []),
  ];
}

const warningLines = ({ warnings }: TaskReport): string[] =>
  warnings.map(({ code, message }) => `${message} [${code}]`);

function facts(task: TaskReport): string[] {
  const { diff, verify, verdict, reviewer, handOffs, providers } = task;
  const passes = handOffs.slice(0, 4).map(({ from, to, outcome }) => `${from} → ${to} (${outcome})`);
  return [
    dotted(
      diff && diff.files > 0 && `${count(diff.files, 'file')}, +${diff.added} -${diff.removed}`,
      verify && `verify ${verify}`,
      verdict && `${verdict} by ${reviewer}`,
    ),
    task.proofNote ?? '',
    dotted(
      handOffs.length > 0
        ? `${count(handOffs.length, 'hand-off')}: ${passes.join(', ')}${handOffs.length > 4 ? ', …' : ''}`
        : providers.join(', '),
      tokensText(task.tokens),
      task.milliseconds > 0 && span(task.milliseconds),
    ),
  ].filter(Boolean);
}

function nextCommand({ group, status, taskId }: TaskReport): string | undefined {
  return group === 'ready'
    ? `agents merge ${taskId}`
    : status === 'failed' && group === 'attention'
      ? `agents status ${taskId}`
      : undefined;
}

const providerCells = ({ providers }: Report): string[][] =>
  providers.map((provider) => [
    provider.name,
    `${provider.percentShare}%`,
    String(provider.attempts),
    stateText(provider),
    quotaText(provider),
  ]);

/** What needs the user and is not about one task. */
const otherNeeds = ({ providers, problems, behind }: Report): string[] => [
  ...providers.flatMap(({ name, state, reason, advice }) =>
    state === 'down' ? `${name} is down (${reason}). ${advice}` : [],
  ),
  ...problems.map(({ message }) => message),
  ...behind.map(explainBehind),
];

function sections(result: Report) {
  return GROUPS.map(([group, heading, style]) => ({
    heading,
    style,
    tasks: result.tasks.filter((task) => task.group === group),
    others: group === 'attention' ? otherNeeds(result) : [],
  })).filter(({ tasks, others }) => tasks.length + others.length > 0);
}

const summary = ({ tasks, since }: Report): string =>
  `${tasks.length > 0 ? count(tasks.length, 'task') : 'No tasks'} since ${clock(since)}`;

async function forTerminal(result: Report): Promise<string[]> {
  const lines = [summary(result)];
  for (const { heading, style, tasks, others } of sections(result)) {
    lines.push('', paint(heading, style));
    for (const task of tasks) {
      lines.push(...wrap(task.title, 2).map((line) => paint(line, 'bold')));
      for (const text of [task.why ?? '', ...said(task), ...facts(task)]) lines.push(...wrap(text, 4));
      for (const flag of warningLines(task)) lines.push(...wrap(`! ${flag}`, 4).map((line) => paint(line, 'yellow')));
      lines.push(paint(`    ${nextCommand(task) ?? task.taskId}`, 'dim'));
    }
    for (const text of others) lines.push(...wrap(text, 2));
  }
  const rows = providerCells(result).map((cells) => ({ cells }));
  return rows.length > 0 ? [...lines, '', ...(await table(PROVIDER_HEADINGS, rows))] : lines;
}

/** Prompts and errors stay text: no link, image, HTML or table cell can be made from them. */
const escaped = (text: string): string =>
  plain(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|&~#]|:(?=\/\/)/g, '\\$&');

function markdown(result: Report): string {
  const lines = ['# nightq report', '', `${summary(result)}.`];
  for (const { heading, tasks, others } of sections(result)) {
    lines.push('', `## ${heading}`, '');
    for (const task of tasks) {
      const details = [task.why, ...said(task), ...facts(task)].flatMap((text) => (text ? escaped(text) : []));
      const flags = warningLines(task).map((flag) => `**${escaped(flag)}**`);
      lines.push(
        `- **${escaped(task.title)}**`,
        ...[...details, ...flags, `\`${(nextCommand(task) ?? task.taskId).replaceAll('`', "'")}\``].map(
          (text) => `  - ${text}`,
        ),
      );
    }
    lines.push(...others.map((text) => `- ${escaped(text)}`));
  }
  const rows = [
    PROVIDER_HEADINGS,
    PROVIDER_HEADINGS.map(() => '---'),
    ...providerCells(result).map((cells) => cells.map(escaped)),
  ];
  return [...lines, '', '## Providers', '', ...rows.map((cells) => `| ${cells.join(' | ')} |`)].join('\n');
}
