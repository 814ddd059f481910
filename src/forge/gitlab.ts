// GitLab, hosted or self-managed, through `glab api`. A merge request is a pull request here, and its iid is its number.

import * as z from 'zod/mini';
import { type Api, unless } from './api.ts';
import { isMarked, titleFor, unmarked } from './draft-title.ts';
import { check, distinct, MOST_LOGS, type Remark, review } from './feedback.ts';
import { type Feedback, type Forge, HostError, type Issue, type Proposal, type PullRequest } from './forge.ts';
import { remember } from './remember.ts';
import { notAFork, type Repositories } from './remotes.ts';

const text = z.nullish(z.string());
const number = z.nullish(z.number());
const flag = z.nullish(z.boolean());
const user = z.object({ id: z.number(), username: z.string() });

const project = z.object({
  id: z.number(),
  path_with_namespace: z.string(),
  default_branch: text,
  visibility: text,
  forked_from_project: z.nullish(z.object({ id: z.number() })),
});
const issue = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.string(),
  title: z.string(),
  description: text,
  author: user,
  labels: z.array(z.string()),
  confidential: flag,
  user_notes_count: z.number(),
});
const note = z.object({
  id: z.number(),
  author: user,
  body: z.string(),
  system: z.boolean(),
  internal: flag,
  confidential: flag,
  resolved: flag,
  position: z.nullish(z.object({ new_path: text, new_line: number, old_line: number })),
});
const discussions = z.array(z.object({ individual_note: z.boolean(), notes: z.array(note) }));
const pipeline = z.object({
  id: z.number(),
  project_id: z.number(),
  sha: z.string(),
  ref: text,
  status: z.string(),
  web_url: text,
  yaml_errors: text,
});
const mergeRequest = z.object({
  iid: z.number(),
  web_url: z.string(),
  state: z.enum(['opened', 'locked', 'merged', 'closed']),
  draft: flag,
  title: z.string(),
  description: text,
  source_project_id: number,
  source_branch: z.string(),
  target_branch: z.string(),
  sha: text,
  merge_commit_sha: text,
  squash_commit_sha: text,
  head_pipeline: z.nullish(pipeline),
});
const statuses = z.array(
  z.object({
    id: z.number(),
    name: z.string(),
    status: z.string(),
    allow_failure: flag,
    description: text,
    target_url: text,
  }),
);

type Project = z.infer<typeof project>;
type Note = z.infer<typeof note>;
type CanWrite = (userId: number) => Promise<boolean>;

/** The lowest role that can push. */
const DEVELOPER = 30;

/** The notes that GitLab itself writes when a review ends. */
const REQUESTED = /^requested changes/;
const APPROVED = /^approved this merge request/;

/** An internal note is left out, since an agent may repeat it where anyone can read. */
const isSpoken = (each: Note): boolean => !each.system && !each.internal && !each.confidential;

export class GitLab implements Forge {
  readonly remotes;
  readonly templates = ['Default', 'default', 'DEFAULT'].map((name) => `.gitlab/merge_request_templates/${name}.md`);
  readonly #api: Api;
  readonly #paths: Repositories;
  readonly #project = remember((path: string) => this.#api.get(project, `projects/${encodeURIComponent(path)}`));

  constructor(api: Api, paths: Repositories) {
    this.#api = api;
    this.#paths = paths;
    this.remotes = paths.remotes;
  }

  async #projects(): Promise<{ push: Project; target: Project; root: string }> {
    const target = await this.#project(this.#paths.target);
    const push = await this.#project(this.#paths.push);
    if (push.id !== target.id && !push.forked_from_project && target.forked_from_project?.id !== push.id)
      throw notAFork(this.#paths);
    return { push, target, root: `projects/${target.id}` };
  }

  async defaultBranch(): Promise<string> {
    const { target } = await this.#projects();
    if (target.default_branch) return target.default_branch;
    throw new HostError('refused', `${target.path_with_namespace} shows no branch. Push one, or ask for access to it.`);
  }

  async issue(wanted: number): Promise<Issue> {
    const { root, target } = await this.#projects();
    const found = await this.#api.get(issue, `${root}/issues/${wanted}`).catch(unless(404));
    if (!found) throw new HostError('refused', `${target.path_with_namespace} has no issue #${wanted}.`);
    if (isSecret(found, target))
      throw new HostError('refused', `Issue #${wanted} is confidential, and a merge request for it would not be.`);
    return this.#withComments(found, this.#writers());
  }

  async issues(label: string): Promise<Issue[]> {
    const { root, target } = await this.#projects();
    const query = { state: 'opened', labels: label, order_by: 'created_at', sort: 'asc' };
    const listed = await this.#api.list(z.array(issue), `${root}/issues`, query);
    const canWrite = this.#writers();
    const issues: Issue[] = [];
    // To GitLab the labels "Any" and "None" are no names, but wildcards.
    for (const each of distinct(listed, ({ web_url }) => web_url))
      if (!isSecret(each, target) && each.labels.some((name) => name.toLowerCase() === label.toLowerCase()))
        issues.push(await this.#withComments(each, canWrite));
    return issues;
  }

  async #withComments(found: z.infer<typeof issue>, canWrite: CanWrite): Promise<Issue> {
    const path = `${(await this.#projects()).root}/issues/${found.iid}/notes`;
    const query = { order_by: 'created_at', sort: 'asc' };
    const notes = found.user_notes_count > 0 ? await this.#api.list(z.array(note), path, query) : [];
    const comments: Issue['comments'] = [];
    for (const { author, body } of notes.filter(isSpoken))
      if (await canWrite(author.id)) comments.push({ author: author.username, body });
    return {
      number: found.iid,
      url: found.web_url,
      open: found.state === 'opened',
      title: found.title,
      body: found.description ?? '',
      author: found.author.username,
      comments,
    };
  }

  /** `all` takes in those who are members through a group. Access changes, so answers last for one call. */
  #writers(): CanWrite {
    return remember(async (id: number) => {
      const path = `${(await this.#projects()).root}/members/all/${id}`;
      const member = await this.#api
        .get(z.object({ access_level: z.number(), state: text }), path)
        .catch(unless(403, 404));
      return member !== undefined && member.access_level >= DEVELOPER && member.state === 'active';
    });
  }

  async findPullRequest(branch: string): Promise<PullRequest | undefined> {
    const { root, push } = await this.#projects();
    const query = { source_branch: branch, state: 'all', order_by: 'created_at', sort: 'desc' };
    const listed = await this.#api.list(z.array(mergeRequest), `${root}/merge_requests`, query);
    const ours = listed.filter((each) => each.source_branch === branch && each.source_project_id === push.id);
    const found = ours.find(({ state }) => state === 'opened') ?? ours[0];
    return found && toPullRequest(found);
  }

  async #path(iid: number): Promise<string> {
    return `${(await this.#projects()).root}/merge_requests/${iid}`;
  }

  async pullRequest(wanted: number): Promise<PullRequest> {
    return toPullRequest(await this.#api.get(mergeRequest, await this.#path(wanted)));
  }

  async openPullRequest(branch: string, { base, title, body, draft }: Proposal): Promise<PullRequest> {
    // GitLab itself would allow a second one, with another target.
    const before = await this.findPullRequest(branch);
    if (before?.state === 'open') return before;
    const { push, target } = await this.#projects();
    try {
      const created = await this.#api.send(mergeRequest, 'POST', `projects/${push.id}/merge_requests`, {
        source_branch: branch,
        target_project_id: target.id,
        target_branch: base,
        title: titleFor(title, draft),
        description: body,
      });
      return toPullRequest(created);
    } catch (error) {
      unless(409)(error);
      const raced = await this.findPullRequest(branch);
      if (raced?.state === 'open') return raced;
      throw error;
    }
  }

  async updatePullRequest(current: PullRequest, change: Partial<Proposal>): Promise<PullRequest> {
    // The title holds two things, and someone may have changed the other since.
    const now = await this.pullRequest(current.number);
    const { title = now.title, draft = now.draft, body = now.body, base = now.base } = change;
    const fields = {
      ...((title !== now.title || draft !== now.draft) && { title: titleFor(title, draft) }),
      ...(body !== now.body && { description: body }),
      ...(base !== now.base && { target_branch: base }),
    };
    if (Object.keys(fields).length === 0) return now;
    return toPullRequest(await this.#api.send(mergeRequest, 'PUT', await this.#path(now.number), fields));
  }

  async feedback(pullRequest: PullRequest): Promise<Feedback[]> {
    return [...(await this.#reviews(pullRequest)), ...(await this.#checks(pullRequest))];
  }

  /**
   * GitLab's API does not tie comments to a review. So a request for changes is given what its reviewer wrote since their
   * verdict before it. An open thread that no verdict follows is a request by itself, as it is by custom there.
   */
  async #reviews({ number }: PullRequest): Promise<Feedback[]> {
    const path = await this.#path(number);
    const all = await this.#api.list(discussions, `${path}/discussions`);
    const openings = all
      .flatMap(({ individual_note, notes: [first] }) => (first ? { ...first, isThread: !individual_note } : []))
      .sort((a, b) => a.id - b.id);
    const canWrite = this.#writers();
    const reviewers = remember((from: string) => this.#api.list(z.array(z.object({ user, state: z.string() })), from));
    const feedback: Feedback[] = [];
    for (const { author } of distinct(openings, (each) => each.author.username)) {
      const own = openings.filter((each) => each.author.id === author.id);
      const verdicts = own.filter(({ system, body }) => system && (REQUESTED.test(body) || APPROVED.test(body)));
      const [last, earlier] = verdicts.reverse();
      const open = own.filter((each) => isSpoken(each) && !each.resolved);
      const threads = open.filter(({ id, isThread }) => isThread && id > (last?.id ?? 0));
      const stands =
        last &&
        REQUESTED.test(last.body) &&
        (await reviewers(`${path}/reviewers`)).some((r) => r.user.id === author.id && r.state === 'requested_changes');
      if ((!stands && threads.length === 0) || !(await canWrite(author.id))) continue;
      const said = open.filter((each) => each.id > (earlier?.id ?? 0) && !threads.includes(each));
      if (stands) feedback.push(review(last.id, author.username, said.map(toRemark)));
      feedback.push(...threads.map((thread) => review(thread.id, author.username, [toRemark(thread)])));
    }
    return feedback;
  }

  async #checks({ number, head }: PullRequest): Promise<Feedback[]> {
    const { head_pipeline: latest } = await this.#api.get(mergeRequest, await this.#path(number));
    // Until it ends, a failed job may still be retried.
    if (latest?.status !== 'failed' || !(await this.#isOf(head, latest))) return [];
    // A fork's pipelines run in the fork.
    const root = `projects/${latest.project_id}`;
    const path = `${root}/repository/commits/${latest.sha}/statuses`;
    const all = await this.#api.list(statuses, path, { pipeline_id: latest.id });
    const failed = all.filter(({ status, allow_failure }) => status === 'failed' && !allow_failure);
    if (failed.length === 0) return [check(head, 'pipeline', ['It failed.', latest.web_url, latest.yaml_errors])];
    const feedback: Feedback[] = [];
    for (const { id, name, description, target_url } of distinct(failed, (each) => each.name)) {
      // A status from another service has no log.
      const log = feedback.length < MOST_LOGS ? await this.#api.log(`${root}/jobs/${id}/trace`) : '';
      feedback.push(check(head, name, ['It failed.', target_url ?? latest.web_url, description], log));
    }
    return feedback;
  }

  /** Just after a push, the latest pipeline is still the old tip's. One may also run on a trial merge of the tip. */
  async #isOf(commit: string, { sha, ref, project_id }: z.infer<typeof pipeline>): Promise<boolean> {
    if (sha === commit || !/^refs\/merge-requests\/\d+\/(?:merge|train)$/.test(ref ?? '')) return sha === commit;
    const schema = z.object({ parent_ids: z.array(z.string()) });
    return (await this.#api.get(schema, `projects/${project_id}/repository/commits/${sha}`)).parent_ids.includes(
      commit,
    );
  }
}

const isSecret = ({ confidential }: z.infer<typeof issue>, { visibility }: Project): boolean =>
  confidential === true && visibility !== 'private';

const toRemark = ({ position, body }: Note): Remark => ({
  path: position?.new_path,
  line: position?.new_line ?? position?.old_line,
  body,
});

function toPullRequest(found: z.infer<typeof mergeRequest>): PullRequest {
  // A fast-forward makes no commit of its own.
  const mergeCommit = found.merge_commit_sha ?? found.squash_commit_sha ?? found.sha;
  return {
    number: found.iid,
    url: found.web_url,
    // It is locked for the moment that a merge takes.
    state: found.state === 'opened' || found.state === 'locked' ? 'open' : found.state,
    draft: found.draft ?? isMarked(found.title),
    title: unmarked(found.title),
    body: found.description ?? '',
    base: found.target_branch,
    head: found.sha ?? '',
    ...(found.state === 'merged' && mergeCommit && { mergeCommit }),
  };
}
