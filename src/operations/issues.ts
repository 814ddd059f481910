import { issuePrompt } from '../briefing/code-host.ts';
import type { Issue } from '../forge/forge.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { oneLine } from '../text/plain.ts';
import { connect } from './code-host/connection.ts';
import { originFromEnvironment, refuseInsideTask } from './origin.ts';
import { type Candidate, type ImportOptions, type Queued, queueSources } from './sources.ts';

export interface IssueOptions extends ImportOptions {
  /** Numbers, each with or without its #. */
  issues?: readonly (string | number)[];
  label?: string;
  /** Start from the host's default branch as it is now, and not from the branch that the user is on. */
  fromHost?: boolean;
}

function numberOf(typed: string | number): number {
  const [, digits] = /^#?([1-9]\d{0,8})$/.exec(String(typed).trim()) ?? [];
  if (!digits) throw new InputError(`'${oneLine(String(typed), 80)}' is not the number of an issue, as in --issue 12`);
  return Number(digits);
}

const titleOf = ({ title, number }: Issue): string => `${oneLine(title, 200)} (#${number})`;

/** Queues the issues that are named and the open ones with the label, each once. */
export async function queueIssues(dir: Directory, given: IssueOptions): Promise<Queued> {
  const { issues = [], label, fromHost, ...options } = given;
  const numbers = new Set(issues.flatMap((typed) => String(typed).split(',')).map(numberOf));
  if (label?.trim() === '' || (numbers.size === 0 && label === undefined))
    throw new InputError('Name an issue or a label, as in --issue 12 or --label nightq');
  refuseInsideTask(options.origin ?? originFromEnvironment(), 'reach the code host');
  const { forge, defaultBranch, target } = await connect(dir);
  const found: Issue[] = [];
  for (const number of numbers) found.push(await forge.issue(number));
  if (label !== undefined) found.push(...(await forge.issues(label.trim())));

  const candidates = found
    .filter(({ open }) => open)
    .map(
      (issue): Candidate => ({
        source: { type: 'issue', number: issue.number, url: issue.url },
        prompt: issuePrompt(issue),
        title: titleOf(issue),
        remembered: true,
      }),
    );
  const base = fromHost && (await target.tip(defaultBranch)) && target.shortName(defaultBranch);
  const { tasks, passedOver } = await queueSources(dir, candidates, { ...options, ...(base && { fields: { base } }) });
  const closed = found.filter(({ open }) => !open).map((issue) => ({ title: titleOf(issue), why: 'it is closed' }));
  return { tasks, passedOver: [...closed, ...passedOver] };
}
