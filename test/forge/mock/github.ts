// The part of GitHub's API that nightq uses, as GitHub Enterprise Server lays it out.
import { paged } from './server.ts';

const problem = (status, message, rest) => ({
  status,
  json: { message, ...rest, documentation_url: 'https://docs.github.com/rest', status: String(status) },
});
const NOT_FOUND = problem(404, 'Not Found');
const NO_DRAFTS = 'Draft pull requests are not supported in this repository.';
const invalid = (error) => problem(422, 'Validation Failed', { errors: [{ resource: 'PullRequest', ...error }] });
const custom = (message) => invalid({ code: 'custom', message });

export const github = {
  program: 'gh',
  project: 'team/project',
  prefix: /^\/api(?:\/v3)?/,
  pullPath: 'pull',
  refFolder: 'pull',
  sharesNumbers: true,
  protectedWords: 'error: GH006: Protected branch update failed for %.',
  tokenOf: ({ headers }) => headers.authorization?.replace(/^(?:token|bearer) /i, ''),
  unauthorized: problem(401, 'Bad credentials'),
  rateLimited({ secondary, seconds }, { path }) {
    if (secondary)
      return { ...problem(403, 'You have exceeded a secondary rate limit.'), headers: { 'retry-after': seconds } };
    const headers = { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.ceil(Date.now() / 1000) + seconds };
    const message = 'API rate limit exceeded for user ID 1.';
    if (path.endsWith('/graphql')) return { headers, json: { errors: [{ type: 'RATE_LIMITED', message }] } };
    return { ...problem(403, message), headers };
  },
  routes,
};

const STATES = { changes: 'CHANGES_REQUESTED', approved: 'APPROVED' };

function routes(host, request) {
  const { query, body } = request;
  const { target } = host;
  const root = `/repos/${target.name}`;
  const list = (items, wrap) => paged(host, request, items, 30, wrap);
  const inOrder = (items) => (query.direction === 'asc' ? items : items.toReversed());
  const inState = (open) => query.state === 'all' || open === (query.state !== 'closed');
  const by = (login) => ({ user: login && { login }, author_association: host.roles[login] ? 'MEMBER' : 'NONE' });

  const repository = ({ id, name, owner, parent }) => ({
    id,
    full_name: name,
    default_branch: 'main',
    owner: { login: owner },
    fork: Boolean(parent),
    ...(parent && { parent: repository(parent), source: repository(parent) }),
  });
  const issue = (each) => ({
    number: each.number,
    html_url: each.url ?? `${host.url}/${target.name}/issues/${each.number}`,
    state: (each.open ?? each.state === 'open') ? 'open' : 'closed',
    title: each.title,
    body: each.body || null,
    labels: (each.labels ?? []).map((name) => ({ name })),
    comments: each.comments?.length ?? 0,
    ...by(each.author),
    ...(each.branch && { pull_request: { html_url: each.url } }),
  });
  const pull = (each) => ({
    number: each.number,
    node_id: `PR_${each.number}`,
    html_url: each.url,
    state: each.state === 'open' ? 'open' : 'closed',
    draft: each.draft,
    title: each.title,
    body: each.body || null,
    ...by(each.author),
    merged_at: each.state === 'merged' ? '2020-01-01T00:00:00Z' : null,
    // An open one has the commit of a trial merge here.
    merge_commit_sha: each.mergeCommit ?? 'f'.repeat(40),
    base: { ref: each.base, repo: repository(target) },
    head: { ref: each.branch, sha: each.head, repo: each.from.isDeleted ? null : repository(each.from) },
  });
  const withPull = (use) => (number) => {
    const found = host.pulls.find((each) => each.number === Number(number));
    return found ? use(found) : NOT_FOUND;
  };
  const everything = [...host.issues, ...host.pulls].sort((a, b) => a.number - b.number);
  const checks = (commit, kind) => host.checks.filter((each) => each.commit === commit && each.kind === kind);
  const checkWith = (id) => host.checks.find((each) => each.id === Number(id));
  const flaw = ({ base, title, body: text }) => {
    if (base !== undefined && !target.branches()[base]) return invalid({ field: 'base', code: 'invalid' });
    if (title?.length > 256) return custom('title is too long (maximum is 256 characters)');
    return text?.length > 65_536 && custom('body is too long (maximum is 65536 characters)');
  };

  return {
    'GET /': () => ({ headers: { 'x-oauth-scopes': 'repo, read:org' }, json: {} }),
    'GET /repos/([^/]+/[^/]+)': (name) => {
      const found = host.repositories.find((each) => each.name === name.toLowerCase());
      if (found) return { json: repository(found) };
      if (name !== target.formerName) return NOT_FOUND;
      return {
        ...problem(301, 'Moved Permanently'),
        headers: { location: `${host.url}/api/v3/repositories/${target.id}` },
      };
    },
    [`GET /repositories/${target.id}`]: () => ({ json: repository(target) }),
    [`GET ${root}/issues`]: () => {
      const labels = (query.labels ?? '').toLowerCase().split(',').filter(Boolean);
      const has = (each) => labels.every((label) => each.labels.some(({ name }) => name.toLowerCase() === label));
      return list(inOrder(everything.map(issue).filter((each) => inState(each.state === 'open') && has(each))));
    },
    [`GET ${root}/issues/(\\d+)`]: (number) => {
      const found = everything.find((each) => each.number === Number(number));
      return found ? { json: issue(found) } : NOT_FOUND;
    },
    [`GET ${root}/issues/(\\d+)/comments`]: (number) =>
      list(host.issue(Number(number)).comments.map(({ id, author, body }) => ({ id, body, ...by(author) }))),
    [`GET ${root}/collaborators/([^/]+)/permission`]: (login) => {
      if (!host.canWrite('me')) return problem(403, 'Must have push access to view collaborator permission.');
      if (!(login in host.roles)) return problem(404, `${login} is not a user`);
      // Anyone may read a public repository.
      return { json: { permission: host.roles[login] ?? 'read', user: { login } } };
    },
    [`GET ${root}/pulls`]: () => {
      // Without an owner, the filter is ignored.
      const isFrom = (each) => !query.head?.includes(':') || query.head === `${each.from.owner}:${each.branch}`;
      return list(inOrder(host.pulls.filter((each) => inState(each.state === 'open') && isFrom(each))).map(pull));
    },
    [`POST ${root}/pulls`]: () => {
      const [branch, owner = target.owner] = body.head.split(':').reverse();
      const from = host.repositories.find((each) =>
        body.head_repo ? each.name === body.head_repo : each.owner === owner,
      );
      const head = from?.branches()[branch];
      if (!head) return invalid({ field: 'head', code: 'invalid' });
      if (!body.title) return invalid({ field: 'title', code: 'missing_field' });
      if (flaw(body)) return flaw(body);
      if (host.pulls.some((p) => p.state === 'open' && p.from === from && p.branch === branch && p.base === body.base))
        return custom(`A pull request already exists for ${owner}:${branch}.`);
      if (from === target && target.holds(body.base, head))
        return custom(`No commits between ${body.base} and ${branch}`);
      if (body.draft && !host.drafts) return problem(422, NO_DRAFTS);
      const { base, title, body: text, draft = false } = body;
      const number = host.addPullRequest({ from, branch, base, title, body: text, draft, author: 'me' });
      return { status: 201, json: pull(host.pull(number)) };
    },
    [`GET ${root}/pulls/(\\d+)`]: withPull((found) => ({ json: pull(found) })),
    [`PATCH ${root}/pulls/(\\d+)`]: withPull((found) => {
      if (body.base && found.state !== 'open') return custom('Cannot change the base branch of a closed pull request.');
      if (flaw(body)) return flaw(body);
      for (const field of ['title', 'body', 'base']) found[field] = body[field] ?? found[field];
      return { json: pull(found) };
    }),
    [`GET ${root}/pulls/(\\d+)/reviews`]: withPull(({ reviews }) =>
      list(
        reviews.map(({ id, by: login, verdict, dismissed, body }) => ({
          ...{ id, node_id: `PRR_${id}`, body, ...by(login) },
          state: dismissed ? 'DISMISSED' : (STATES[verdict] ?? 'COMMENTED'),
        })),
      ),
    ),
    [`GET ${root}/pulls/(\\d+)/comments`]: withPull(({ reviews }) =>
      list(
        reviews.flatMap((review) =>
          review.comments.map(({ id, path, line, body, replyTo, outdated }) => ({
            ...{ id, pull_request_review_id: review.id, in_reply_to_id: replyTo, path, body, ...by(review.by) },
            ...{ line: outdated ? null : line, original_line: line },
          })),
        ),
      ),
    ),
    [`GET ${root}/commits/(\\w+)/check-runs`]: (commit) => {
      const runs = checks(commit, 'job').map(({ id, name, failed, summary, conclusion, annotations = [] }) => ({
        ...{ id, name, status: 'completed', app: { slug: 'github-actions' } },
        conclusion: conclusion ?? (failed ? 'failure' : 'success'),
        html_url: `${host.url}/${target.name}/actions/runs/1/job/${id}`,
        output: { title: null, summary, text: null, annotations_count: annotations.length },
      }));
      return list(runs, (page) => ({ total_count: runs.length, check_runs: page }));
    },
    [`GET ${root}/check-runs/(\\d+)/annotations`]: (id) =>
      list(
        checkWith(id).annotations.map(({ path, line, body, level = 'failure' }) => ({
          ...{ path, start_line: line, annotation_level: level, message: body },
        })),
      ),
    [`GET ${root}/actions/jobs/(\\d+)/logs`]: (id) =>
      checkWith(id).log === null
        ? problem(410, 'Gone')
        : { status: 302, headers: { location: `${host.url}/stored-logs/${id}` }, text: '' },
    'GET /stored-logs/(\\d+)': (id) => {
      const lines = [
        ...checkWith(id).log.trimEnd().split('\n'),
        '##[error]Process completed with exit code 1.',
        'Post job cleanup.',
      ];
      return { text: `\ufeff${lines.map((line) => `2020-01-01T00:00:00.0000000Z ${line}\n`).join('')}` };
    },
    [`GET ${root}/commits/(\\w+)/status`]: (commit) => {
      const statuses = checks(commit, 'status').map(({ id, name, failed, summary }) => ({
        ...{ id, context: name, description: summary, target_url: `${host.url}/builds/${id}` },
        state: failed ? 'failure' : 'success',
      }));
      return list(statuses, (page) => ({ sha: commit, total_count: statuses.length, statuses: page }));
    },
    'POST /graphql': () => {
      if (body.query.includes('viewer')) return { json: { data: { viewer: { login: 'me' } } } };
      const id = Number(body.variables.id.split('_')[1]);
      if (body.query.includes('authorCanPushToRepository')) {
        const review = host.pulls.flatMap(({ reviews }) => reviews).find((each) => each.id === id);
        return { json: { data: { node: { authorCanPushToRepository: host.canWrite(review.by) } } } };
      }
      const [mutation] = /convertPullRequestToDraft|markPullRequestReadyForReview/.exec(body.query);
      const draft = mutation.startsWith('convert');
      if (draft && !host.drafts)
        return { json: { data: { [mutation]: null }, errors: [{ type: 'UNPROCESSABLE', message: NO_DRAFTS }] } };
      host.pull(id).draft = draft;
      return { json: { data: { [mutation]: { pullRequest: { isDraft: draft } } } } };
    },
  };
}
