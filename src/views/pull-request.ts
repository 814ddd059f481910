// What a pull request says of its task, and what the user is told of it.

import { closingLines, subjectOf } from '../daemon/commit-message.ts';
import type { Proposal } from '../forge/forge.ts';
import { inert, inertLine } from '../forge/text.ts';
import type { Task } from '../state/task.ts';
import { count } from '../text/amounts.ts';
import { cutMiddle, oneLine } from '../text/plain.ts';
import type { Reader } from '../workspace/context.ts';
import { hideSecrets, knownSecrets } from '../workspace/secrets.ts';
import type { TaskSummary } from './summary.ts';
import { explainCategory, explainWarning } from './words.ts';

/** How what was pushed differs from what the gates saw. */
export interface Caveats {
  unpushed: number;
  isOtherTree: boolean;
}

const [BEGIN, END] = ['<!-- nightq: what follows is rewritten with each push -->', '<!-- nightq: end -->'];

export function proposalOf(reader: Reader, summary: TaskSummary, caveats: Caveats): Omit<Proposal, 'base'> {
  const { task, category, warnings, verify, verdict, reviewer, providers } = summary;
  const { account, assumed, remarks, proof } = summary.ownWords();
  const secrets = knownSecrets(reader, task);
  const safe = (text: string, length: number): string => inert(cutMiddle(hideSecrets(text, secrets), length, ' […] '));
  const list = (items: readonly (string | false | undefined)[]): string =>
    items
      .flatMap((item) => (item ? `- ${safe(oneLine(item, 4000), 400)}` : []))
      .slice(0, 25)
      .join('\n');
  const section = (heading: string, text = ''): string => text && `### ${heading}\n\n${text}`;

  const isReady = category?.group === 'ready' || category?.reason === 'in-review';
  const whyDraft = [
    !isReady && explainCategory(summary),
    caveats.unpushed > 0 && `it was built and tested on ${count(caveats.unpushed, 'commit')} not yet pushed`,
  ];
  const gates = [
    verify ? `Verify ${verify}.` : 'No verify was run.',
    verify &&
      caveats.isOtherTree &&
      "That was on the task's own tree, which differs from this branch by later commits or a ticked box.",
    proof.note && `Proof: ${proof.note}.`,
    verdict && `The reviewer, ${reviewer}, ${verdict} it.`,
  ];
  const parts = [
    safe(account ?? 'Its agent gave no account.', 12_000),
    closingLines(task).join('\n'),
    section('Why this is a draft', list(whyDraft)),
    section('Assumed', list(assumed)),
    section('Gates', list(gates)),
    section('Warnings', list(warnings.flatMap((each) => (LOCAL.has(each.code) ? [] : explainWarning(each, task))))),
    section("The reviewer's remarks", remarks && safe(remarks, 4000)),
    safe(`Written by ${providers.join(', ') || 'an agent'}, as task ${task.taskId} of nightq.`, 400),
  ];
  return {
    title: inertLine(hideSecrets(subjectOf(task), secrets)),
    body: [BEGIN, ...parts.filter(Boolean), END].join('\n\n'),
    draft: whyDraft.some(Boolean),
  };
}

/** These are about merging in the user's own checkout. */
const LOCAL = new Set(['brings-parents', 'merged-elsewhere', 'merged-detached']);

/** Only nightq's part of a body is replaced. One from which that has been taken out is the team's. */
export function bodyWith(current: string, part: string): string {
  const [start, end] = [current.indexOf(BEGIN), current.indexOf(END) + END.length];
  if (start < 0 || end < start + END.length) return current;
  // A browser sends the whole text back with its own line ends.
  const isSame = current.slice(start, end).replaceAll('\r\n', '\n') === part;
  return isSame ? current : current.slice(0, start) + part + current.slice(end);
}

export interface PullRequestOutcome {
  taskId: string;
  /** `waiting` mends itself, and `refused` needs the user. */
  did: 'opened' | 'updated' | 'unchanged' | 'merged' | 'closed' | 'revised' | 'waiting' | 'refused';
  pullRequest: ShownPullRequest | null;
  message: string;
}

export interface ShownPullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
}

export function showPullRequest({ onCodeHost }: Task): ShownPullRequest | null {
  const { number, url, state, draft = false } = onCodeHost ?? {};
  return number && url && state ? { number, url, state, draft } : null;
}

export function explainOutcome(task: Task, did: PullRequestOutcome['did'], detail = ''): PullRequestOutcome {
  const { taskId } = task;
  const pullRequest = showPullRequest(task);
  const where = pullRequest ? `${pullRequest.url}${pullRequest.draft ? ' (draft)' : ''}` : '';
  const messages = {
    opened: `Opened ${where} for ${taskId}. ${detail}`,
    updated: `Updated ${where} for ${taskId}. ${detail}`,
    unchanged: `${where} is up to date with ${taskId}.`,
    merged:
      pullRequest?.state === 'open'
        ? `${taskId} is merged already, so you can close ${pullRequest.url}`
        : `${taskId} has been merged${pullRequest ? `: ${pullRequest.url}` : '.'}`,
    closed: `The pull request of ${taskId} was closed without a merge: ${pullRequest?.url}`,
    revised: `${taskId} goes back to its agent, for ${detail}.`,
    waiting: `${taskId} was not pushed, since ${detail}.`,
    refused: `${taskId} needs you: ${detail.replace(/\.$/, '')}.`,
  };
  return { taskId, did, pullRequest, message: messages[did].trim() };
}
