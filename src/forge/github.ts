// GitHub and GitHub Enterprise, through `gh api`. Requests go one at a time, as GitHub asks.

import * as z from 'zod/mini';
import { type Api, Rejection, unless } from './api.ts';
import { isMarked, titleFor, unmarked } from './draft-title.ts';
import { check, distinct, MOST_LOGS, remarkText, review } from './feedback.ts';
import { type Feedback, type Forge, HostError, type Issue, type Proposal, type PullRequest } from './forge.ts';
import { remember } from './remember.ts';
import { notAFork, type Repositories } from './remotes.ts';

const text = z.nullish(z.string());
const number = z.nullish(z.number());
/** Null once the account is deleted. */
const user = z.nullish(z.object({ login: z.string() }));
const identified = z.object({ id: z.number() });

const repository = z.object({
  id: z.number(),
  full_name: z.string(),
  default_branch: z.string(),
  owner: z.object({ login: z.string() }),
  /** The root of its network of forks. */
  source: z.nullish(identified),
});
const issue = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  title: z.string(),
  body: text,
  user,
  labels: z.array(z.object({ name: z.string() })),
  comments: z.number(),
  pull_request: z.optional(z.unknown()),
});
const pull = z.object({
  number: z.number(),
  node_id: z.string(),
  html_url: z.string(),
  state: z.enum(['open', 'closed']),
  draft: z.optional(z.boolean()),
  title: z.string(),
  body: text,
  user,
  merged_at: text,
  merge_commit_sha: text,
  base: z.object({ ref: z.string() }),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.nullish(identified) }),
});
const reviews = z.array(z.object({ id: z.number(), node_id: z.string(), user, state: z.string(), body: text }));
const lineComments = z.array(
  z.object({
    pull_request_review_id: number,
    in_reply_to_id: number,
    path: z.string(),
    line: number,
    original_line: number,
    body: z.string(),
  }),
);
const checkRun = z.object({
  id: z.number(),
  name: z.string(),
  conclusion: text,
  html_url: text,
  app: z.nullish(z.object({ slug: text })),
  output: z.object({ title: text, summary: text, text, annotations_count: number }),
});
const checkRuns = z.pipe(
  z.object({ check_runs: z.array(checkRun) }),
  z.transform((reply) => reply.check_runs),
);
const statuses = z.pipe(
  z.object({
    statuses: z.array(z.object({ context: z.string(), state: z.string(), description: text, target_url: text })),
  }),
  z.transform((reply) => reply.statuses),
);
const annotations = z.array(z.object({ path: text, start_line: number, annotation_level: text, message: text }));

type Repository = z.infer<typeof repository>;
type Pull = z.infer<typeof pull>;
/** Nothing when GitHub will not say. */
type CanWrite = (login: string) => Promise<boolean | undefined>;

const VERDICTS = ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'];

const hasNoDrafts = (error: unknown): boolean =>
  error instanceof Rejection && /draft.*not (?:supported|available)/i.test(error.reason);

export class GitHub implements Forge {
  readonly remotes;
  readonly templates = ['.github/', '', 'docs/'].flatMap((folder) =>
    ['pull_request_template', 'PULL_REQUEST_TEMPLATE'].flatMap((name) =>
      ['.md', '.txt', ''].map((extension) => folder + name + extension),
    ),
  );
  readonly #api: Api;
  readonly #paths: Repositories;
  readonly #repository = remember((path: string) => this.#api.get(repository, `repos/${path}`));

  constructor(api: Api, paths: Repositories) {
    this.#api = api;
    this.#paths = paths;
    this.remotes = paths.remotes;
  }

  /** By their present names: a remote may still have an old one, and a redirect loses a request's body. */
  async #repositories(): Promise<{ push: Repository; target: Repository; root: string }> {
    const target = await this.#repository(this.#paths.target);
    const push = await this.#repository(this.#paths.push);
    if ((push.source ?? push).id !== (target.source ?? target).id) throw notAFork(this.#paths);
    return { push, target, root: `repos/${target.full_name}` };
  }

  async defaultBranch(): Promise<string> {
    return (await this.#repositories()).target.default_branch;
  }

  async issue(wanted: number): Promise<Issue> {
    const { root, target } = await this.#repositories();
    const found = await this.#api.get(issue, `${root}/issues/${wanted}`).catch(unless(404, 410));
    if (!found) throw new HostError('refused', `${target.full_name} has no issue #${wanted}.`);
    if (found.pull_request) throw new HostError('refused', `#${wanted} is a pull request, not an issue.`);
    if (!found.html_url.endsWith(`/${target.full_name}/issues/${wanted}`))
      throw new HostError('refused', `Issue #${wanted} has moved to ${found.html_url}.`);
    return this.#withComments(found, this.#writers());
  }

  async issues(label: string): Promise<Issue[]> {
    const { root } = await this.#repositories();
    const query = { state: 'open', labels: label, sort: 'created', direction: 'asc' };
    const listed = await this.#api.list(z.array(issue), `${root}/issues`, query);
    const canWrite = this.#writers();
    const issues: Issue[] = [];
    // To GitHub an empty label means any issue, and a comma parts two labels.
    for (const each of distinct(listed, ({ html_url }) => html_url))
      if (!each.pull_request && each.labels.some(({ name }) => name.toLowerCase() === label.toLowerCase()))
        issues.push(await this.#withComments(each, canWrite));
    return issues;
  }

  async #withComments(found: z.infer<typeof issue>, canWrite: CanWrite): Promise<Issue> {
    const { root } = await this.#repositories();
    const schema = z.array(z.object({ user, body: text }));
    const all = found.comments > 0 ? await this.#api.list(schema, `${root}/issues/${found.number}/comments`) : [];
    const comments: Issue['comments'] = [];
    for (const { user, body } of all)
      if (user && body && (await canWrite(user.login))) comments.push({ author: user.login, body });
    return {
      number: found.number,
      url: found.html_url,
      open: found.state === 'open',
      title: found.title,
      body: found.body ?? '',
      author: found.user?.login ?? 'ghost',
      comments,
    };
  }

  /** A MEMBER or a COLLABORATOR may only be able to read, so this asks. Access changes, so answers last for one call. */
  #writers(): CanWrite {
    let isForbidden = false;
    return remember(async (login: string) => {
      const { root, target } = await this.#repositories();
      if (login === target.owner.login) return true;
      if (isForbidden) return undefined;
      const path = `${root}/collaborators/${encodeURIComponent(login)}/permission`;
      try {
        const reply = await this.#api.get(z.object({ permission: z.string() }), path).catch(unless(404));
        return reply?.permission === 'admin' || reply?.permission === 'write';
      } catch (error) {
        // Only those who can push may ask.
        unless(403)(error);
        isForbidden = true;
        return undefined;
      }
    });
  }

  async findPullRequest(branch: string): Promise<PullRequest | undefined> {
    const { root, push } = await this.#repositories();
    const query = { head: `${push.owner.login}:${branch}`, state: 'all', sort: 'created', direction: 'desc' };
    const listed = await this.#api.list(z.array(pull), `${root}/pulls`, query);
    const ours = listed.filter(({ head }) => head.ref === branch && head.repo?.id === push.id);
    const found = ours.find(({ state }) => state === 'open') ?? ours[0];
    return found && toPullRequest(found);
  }

  async #pull(wanted: number): Promise<Pull> {
    return this.#api.get(pull, `${(await this.#repositories()).root}/pulls/${wanted}`);
  }

  async pullRequest(wanted: number): Promise<PullRequest> {
    return toPullRequest(await this.#pull(wanted));
  }

  async openPullRequest(branch: string, { base, title, body, draft }: Proposal): Promise<PullRequest> {
    // GitHub itself would allow a second one, with another base.
    const before = await this.findPullRequest(branch);
    if (before?.state === 'open') return before;
    const { root, push, target } = await this.#repositories();
    const fork = push.id === target.id ? {} : { head_repo: push.full_name };
    const create = (fields: object): Promise<Pull> =>
      this.#api.send(pull, 'POST', `${root}/pulls`, {
        head: `${push.owner.login}:${branch}`,
        ...fork,
        base,
        body,
        ...fields,
      });
    try {
      const created = await create({ title: titleFor(title, false), draft }).catch((error) => {
        if (!hasNoDrafts(error)) throw error;
        return create({ title: titleFor(title, true) });
      });
      return toPullRequest(created);
    } catch (error) {
      unless(422)(error);
      const raced = await this.findPullRequest(branch);
      if (raced?.state === 'open') return raced;
      throw error;
    }
  }

  /** It becomes a draft before anything else changes, and stops being one last. */
  async updatePullRequest(current: PullRequest, change: Partial<Proposal>): Promise<PullRequest> {
    const { root } = await this.#repositories();
    let now = await this.#pull(current.number);
    const draft = change.draft ?? toPullRequest(now).draft;
    if (change.draft && !now.draft) now.draft = await this.#setDraft(now, 'convertPullRequestToDraft');
    const title = titleFor(change.title ?? unmarked(now.title), draft && !now.draft);
    const fields = {
      ...((change.title ?? change.draft) !== undefined && title !== now.title && { title }),
      ...(change.body !== undefined && change.body !== now.body && { body: change.body }),
      ...(change.base !== undefined && change.base !== now.base.ref && { base: change.base }),
    };
    if (Object.keys(fields).length > 0)
      now = await this.#api.send(pull, 'PATCH', `${root}/pulls/${now.number}`, fields);
    if (!draft && now.draft) now.draft = !(await this.#setDraft(now, 'markPullRequestReadyForReview'));
    return toPullRequest(now);
  }

  /** Only GraphQL can do this. False where the plan has no drafts. */
  async #setDraft({ node_id }: Pull, mutation: string): Promise<boolean> {
    const query = `mutation($id: ID!) { ${mutation}(input: {pullRequestId: $id}) { pullRequest { isDraft } } }`;
    try {
      await this.#api.graphql(z.object({}), query, { id: node_id });
      return true;
    } catch (error) {
      if (hasNoDrafts(error)) return false;
      throw error;
    }
  }

  async feedback(pullRequest: PullRequest): Promise<Feedback[]> {
    return [...(await this.#reviews(pullRequest)), ...(await this.#checks(pullRequest.head))];
  }

  async #reviews(pullRequest: PullRequest): Promise<Feedback[]> {
    const path = `${(await this.#repositories()).root}/pulls/${pullRequest.number}`;
    const all = await this.#api.list(reviews, `${path}/reviews`);
    const verdictOf = (login?: string) => all.findLast((r) => r.user?.login === login && VERDICTS.includes(r.state));
    // Nobody may request changes of their own pull request, and nightq's are the user's own. Their comments on lines count.
    const author = all.some(({ state }) => state === 'COMMENTED') && (await this.#pull(pullRequest.number)).user?.login;
    const standing = all.filter((each) =>
      each.state === 'COMMENTED'
        ? each.user?.login === author
        : each.state === 'CHANGES_REQUESTED' && each === verdictOf(each.user?.login),
    );
    if (standing.length === 0) return [];
    const comments = await this.#api.list(lineComments, `${path}/comments`);
    const canWrite = this.#writers();
    const feedback: Feedback[] = [];
    for (const { id, node_id, user, state, body } of standing) {
      const own = comments.filter((comment) => comment.pull_request_review_id === id);
      if (!user || (state === 'COMMENTED' && own.every((comment) => comment.in_reply_to_id))) continue;
      if (!((await canWrite(user.login)) ?? (await this.#reviewerCanPush(node_id)))) continue;
      const remarks = own.map((comment) => ({ ...comment, line: comment.line ?? comment.original_line }));
      feedback.push(review(id, user.login, [{ body: body ?? '' }, ...remarks]));
    }
    return feedback;
  }

  /** Someone who works from a fork may ask this of a review, though not of a person. */
  async #reviewerCanPush(id: string): Promise<boolean> {
    const schema = z.object({ node: z.object({ authorCanPushToRepository: z.boolean() }) });
    const query = 'query($id: ID!) { node(id: $id) { ... on PullRequestReview { authorCanPushToRepository } } }';
    return (await this.#api.graphql(schema, query, { id })).node.authorCanPushToRepository;
  }

  async #checks(commit: string): Promise<Feedback[]> {
    const { root } = await this.#repositories();
    const runs = await this.#api.list(checkRuns, `${root}/commits/${commit}/check-runs`, { filter: 'latest' });
    const failed = runs.filter(({ conclusion }) => conclusion === 'failure' || conclusion === 'timed_out');
    const feedback: Feedback[] = [];
    for (const run of distinct(failed, ({ name }) => name)) {
      const { title, summary, text } = run.output;
      const opening = [run.conclusion === 'failure' ? 'It failed.' : 'It timed out.', run.html_url, title];
      if (feedback.length >= MOST_LOGS) feedback.push(check(commit, run.name, opening));
      else {
        const details = [...opening, summary, text, ...(await this.#annotations(root, run))];
        feedback.push(check(commit, run.name, details, await this.#log(root, run)));
      }
    }
    for (const status of await this.#api.list(statuses, `${root}/commits/${commit}/status`))
      if (status.state === 'failure' || status.state === 'error')
        feedback.push(check(commit, status.context, ['It failed.', status.target_url, status.description]));
    return distinct(feedback, ({ id }) => id);
  }

  async #annotations(root: string, { id, output }: z.infer<typeof checkRun>): Promise<string[]> {
    if (!output.annotations_count) return [];
    const all = await this.#api.get(annotations, `${root}/check-runs/${id}/annotations`, { per_page: 100 });
    return all
      .filter((each) => each.annotation_level === 'failure')
      .map(({ path, start_line, message }) => remarkText({ path, line: start_line, body: message ?? '' }));
  }

  /** Up to its last error, since the clean-up that follows can be long. */
  async #log(root: string, { id, app }: z.infer<typeof checkRun>): Promise<string> {
    if (app?.slug !== 'github-actions') return '';
    const log = await this.#api.log(`${root}/actions/jobs/${id}/logs`);
    const error = log.lastIndexOf('##[error]');
    const end = error < 0 ? -1 : log.indexOf('\n', error);
    return (end < 0 ? log : log.slice(0, end)).trimEnd().replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  }
}

function toPullRequest(found: Pull): PullRequest {
  return {
    number: found.number,
    url: found.html_url,
    state: found.merged_at ? 'merged' : found.state,
    draft: found.draft || isMarked(found.title),
    title: unmarked(found.title),
    body: found.body ?? '',
    base: found.base.ref,
    head: found.head.sha,
    // Until it is merged, this is only a trial merge.
    ...(found.merged_at && found.merge_commit_sha && { mergeCommit: found.merge_commit_sha }),
  };
}
