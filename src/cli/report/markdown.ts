import { plain } from '../../text/plain.ts';
import type { Report } from '../../views/report.ts';
import { facts, lastLine, PROVIDER_HEADINGS, period, providerCells, said, sections, warningLines } from './lines.ts';

/** Prompts and errors stay text: no link, image, HTML or table cell can be made from them. */
const escaped = (text: string): string =>
  plain(text)
    .replace(/\s+/g, ' ')
    .replace(/[\\`*_[\]<>|&~#]|:(?=\/\/)/g, '\\$&');

const code = (text: string): string => `\`${text.replaceAll('`', "'")}\``;

export function markdown(result: Report): string {
  const lines = ['# nightq report', '', escaped(result.headline), '', `${period(result)}.`];
  for (const { heading, tasks, merged, others } of sections(result)) {
    lines.push('', `## ${heading}`, '');
    for (const task of tasks) {
      const details = [task.why, ...said(task), ...facts(task)].flatMap((text) => (text ? escaped(text) : []));
      const flags = warningLines(task).map((flag) => `**${escaped(flag)}**`);
      lines.push(
        `- **${escaped(task.title)}**`,
        ...[...details, ...flags, code(lastLine(task))].map((text) => `  - ${text}`),
      );
    }
    lines.push(
      ...merged.map(({ title, why, taskId }) => `- **${escaped(title)}**: ${escaped(why ?? '')} (${code(taskId)})`),
      ...others.map((text) => `- ${escaped(text)}`),
    );
  }
  const rows = [
    PROVIDER_HEADINGS,
    PROVIDER_HEADINGS.map(() => '---'),
    ...providerCells(result).map((cells) => cells.map(escaped)),
  ];
  return [...lines, '', '## Providers', '', ...rows.map((cells) => `| ${cells.join(' | ')} |`)].join('\n');
}
