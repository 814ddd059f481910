// dist/host-round.js. The daemon runs it as a program of its own, so that a slow code host holds nothing else up.

import { loadSettings } from '../config/settings.ts';
import { logEvent } from '../daemon/log.ts';
import { isAboutHost } from '../operations/code-host/connection.ts';
import { queueIssues } from '../operations/issues.ts';
import { syncPullRequests } from '../operations/pull-requests.ts';
import { Directory } from '../state/directory.ts';
import { messageOf } from '../state/errors.ts';
import { readHostProblems, writeHostProblems } from '../state/host-problems.ts';

async function main(dir: Directory): Promise<void> {
  const { label, issue_agent: agent } = loadSettings(dir).settings.project;
  const problems: string[] = [];
  const keep = (error: unknown): void =>
    void problems.push(
      `Issues and pull requests are ${isAboutHost(error) ? 'delayed' : 'stopped'}: ${messageOf(error)}`,
    );
  await queueIssues(dir, { label, agent, fromHost: true }).then(({ tasks }) => {
    for (const { taskId, title } of tasks) logEvent(dir, `queued for the issue ${title}`, taskId);
  }, keep);
  await syncPullRequests(dir, {
    opens: true,
    onOutcome: ({ did, message }) => {
      if (did === 'refused' || did === 'waiting') problems.push(message);
      else if (did !== 'unchanged') logEvent(dir, message);
    },
  }).catch(keep);
  const known = readHostProblems(dir);
  for (const problem of [...new Set(problems)].filter((each) => !known.includes(each))) logEvent(dir, problem);
  writeHostProblems(dir, [...new Set(problems)]);
}

void main(new Directory(process.argv[2] ?? ''));
