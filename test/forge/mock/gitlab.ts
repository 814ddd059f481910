// The part of GitLab's API that nightq uses.
import { paged } from './server.ts';

const problem = (status, message) => ({ status, json: { message } });
const NOT_FOUND = problem(404, '404 Not found');
const LEVELS = { read: 20, write: 30, admin: 40 };
const DRAFT = /^(?:draft:|\[draft\]|\(draft\))\s*/i;
const QUICK_ACTION = /^\/[a-z_]+(?: .*)?$\n?/gim;
const VERDICTS = { changes: 'requested changes', approved: 'approved this merge request' };
const STATES = { changes: 'requested_changes', approved: 'approved' };

export const gitlab = {
  program: 'glab',
  project: 'team/tools/project',
  prefix: /^\/api\/v4/,
  pullPath: '-/merge_requests',
  refFolder: 'merge-requests',
  sharesNumbers: false,
  protectedWords: 'GitLab: You are not allowed to push code to protected branches on this project.',
  tokenOf: ({ headers }) => headers['private-token'] ?? headers.authorization?.replace('Bearer ', ''),
  unauthorized: { status: 401, json: { error: 'invalid_token', error_description: 'Token is expired.' } },
  rateLimited: ({ seconds }) => ({ status: 429, headers: { 'retry-after': seconds }, text: 'Retry later\n' }),
  routes,
};

function routes(host, request) {
  const { query, body } = request;
  const { target } = host;
  const root = `/projects/${target.id}`;
  const list = (items) => paged(host, request, items, 20);
  const inOrder = (items) => (query.sort === 'asc' ? items : items.toReversed());
  const inState = ({ state }) => [undefined, 'all', state].includes(query.state);
  const logins = Object.keys(host.roles);
  const user = (login) => ({ id: logins.indexOf(login) + 1, username: login ?? 'ghost', state: 'active' });
  const projectWith = (key) => host.repositories.find(({ id, name }) => [String(id), name].includes(key.toLowerCase()));

  const project = ({ id, name, parent, visibility = 'public' }) => ({
    ...{ id, path_with_namespace: name, default_branch: 'main', visibility },
    ...(parent && { forked_from_project: project(parent) }),
  });
  const issue = (each) => ({
    iid: each.number,
    web_url: `${host.url}/${target.name}/-/issues/${each.number}`,
    state: each.open ? 'opened' : 'closed',
    title: each.title,
    description: each.body || null,
    author: user(each.author),
    labels: each.labels,
    confidential: each.confidential ?? false,
    user_notes_count: each.comments.length,
  });
  const note = (id, login, text, rest) => ({
    id,
    author: user(login),
    body: text,
    system: false,
    internal: false,
    ...rest,
  });
  const mergeRequest = (each) => ({
    iid: each.number,
    web_url: each.url,
    state: each.state === 'open' ? 'opened' : each.state,
    draft: each.draft,
    title: (each.draft ? 'Draft: ' : '') + each.title,
    description: each.body || null,
    author: user(each.author),
    source_project_id: each.from.isDeleted ? null : each.from.id,
    source_branch: each.branch,
    target_branch: each.base,
    sha: each.head,
    merge_commit_sha: each.method === 'merge' ? each.mergeCommit : null,
    squash_commit_sha: each.method === 'squash' ? each.mergeCommit : null,
    // A rebase moves the source branch, and the target is then fast-forwarded.
    ...(each.method === 'rebase' && { sha: each.mergeCommit }),
  });
  /** The latest, which is an old tip's until the new one has any. With `trialMerge`, it ran on that commit instead. */
  const pipeline = ({ number, branch, from }) => {
    const last = host.checks.findLast((each) => each.number === number);
    if (!last) return null;
    const jobs = host.checks.filter(({ commit }) => commit === last.commit);
    return {
      ...{ id: last.id, project_id: from.id, web_url: `${host.url}/${from.name}/-/pipelines/${last.id}` },
      sha: last.trialMerge ?? last.commit,
      ref: last.trialMerge ? `refs/merge-requests/${number}/merge` : branch,
      status: jobs.some(({ failed, optional }) => failed && !optional) ? 'failed' : 'success',
      yaml_errors: last.kind === 'settings' ? last.summary : null,
    };
  };
  const withPull = (use) => (number) => {
    const found = host.pulls.find((each) => each.number === Number(number));
    return found ? use(found) : NOT_FOUND;
  };
  const fields = ({ title, description, target_branch }) => {
    host.quickActions.push(...(description?.match(QUICK_ACTION) ?? []).map((action) => action.trim()));
    return {
      ...(title !== undefined && { title: title.replace(DRAFT, ''), draft: DRAFT.test(title) }),
      ...(description !== undefined && { body: description.replace(QUICK_ACTION, '').trimEnd() }),
      ...(target_branch !== undefined && { base: target_branch }),
    };
  };
  const flaw = () => {
    if (!body) return { status: 415, json: { error: 'The provided content-type is not supported.' } };
    if (body.title?.length > 255) return problem(400, { title: ['is too long (maximum is 255 characters)'] });
    const isLost = body.target_branch !== undefined && !target.branches()[body.target_branch];
    return isLost && problem(400, { target_branch: ['does not exist'] });
  };
  const ofPipeline = (use) => (id, key) => (Number(id) === host.origin.id ? use(key) : NOT_FOUND);

  return {
    'GET /user': () => ({ json: user('me') }),
    'GET /projects/([^/]+)': (key) =>
      projectWith(key) ? { json: project(projectWith(key)) } : problem(404, '404 Project Not Found'),
    [`GET ${root}/issues`]: () => {
      const wanted = (query.labels ?? '').split(',').filter(Boolean);
      const has = ({ labels }) =>
        query.labels === 'Any' ? labels.length > 0 : wanted.every((label) => labels.includes(label));
      return list(inOrder(host.issues.map(issue).filter((each) => inState(each) && has(each))));
    },
    [`GET ${root}/issues/(\\d+)`]: (number) =>
      host.issue(Number(number)) ? { json: issue(host.issue(Number(number))) } : NOT_FOUND,
    [`GET ${root}/issues/(\\d+)/notes`]: (number) => {
      const said = host.issue(Number(number)).comments;
      const notes = said.map(({ id, author, body, internal = false }) => note(id, author, body, { internal }));
      return list(inOrder([note(1, 'maintainer', 'changed the description', { system: true }), ...notes]));
    },
    [`GET ${root}/members/all/(\\d+)`]: (id) => {
      const login = logins[id - 1];
      return host.roles[login] ? { json: { ...user(login), access_level: LEVELS[host.roles[login]] } } : NOT_FOUND;
    },
    [`GET ${root}/merge_requests`]: () => {
      const isFrom = ({ source_branch }) => [undefined, source_branch].includes(query.source_branch);
      return list(inOrder(host.pulls.map(mergeRequest).filter((each) => inState(each) && isFrom(each))));
    },
    'POST /projects/(\\d+)/merge_requests': (id) => {
      if (flaw()) return flaw();
      const [from, branch] = [projectWith(id), body.source_branch];
      if ((body.target_project_id ?? from.id) !== target.id) throw new Error('A merge request within the fork');
      if (!from.branches()[branch]) return problem(400, { source_branch: ['does not exist'] });
      const twin = host.pulls.find(
        (each) =>
          each.state === 'open' && each.from === from && each.branch === branch && each.base === body.target_branch,
      );
      if (twin)
        return problem(409, [`Another open merge request already exists for this source branch: !${twin.number}`]);
      const number = host.addPullRequest({ from, branch, author: 'me', ...fields(body) });
      return { status: 201, json: mergeRequest(host.pull(number)) };
    },
    [`GET ${root}/merge_requests/(\\d+)`]: withPull((found) => ({
      json: { ...mergeRequest(found), head_pipeline: pipeline(found) },
    })),
    [`PUT ${root}/merge_requests/(\\d+)`]: withPull(
      (found) => flaw() || { json: mergeRequest(Object.assign(found, fields(body))) },
    ),
    [`GET ${root}/merge_requests/(\\d+)/reviewers`]: withPull(({ reviews }) => {
      const latest = new Map(reviews.filter(({ verdict }) => verdict).map((review) => [review.by, review]));
      const state = ({ dismissed, verdict }) => (dismissed ? 'unreviewed' : STATES[verdict]);
      return list([...latest.values()].map((review) => ({ user: user(review.by), state: state(review) })));
    }),
    [`GET ${root}/merge_requests/(\\d+)/discussions`]: withPull(({ reviews }) => {
      const alone = (each) => ({ individual_note: true, notes: [{ ...each, resolvable: false }] });
      const all = reviews.flatMap(({ comments, by }) => comments.map((comment) => ({ ...comment, by })));
      const onLine = ({ id, by, body, path, line, resolved = false }) =>
        note(id, by, body, {
          resolvable: true,
          resolved,
          position: { new_path: path, new_line: line, old_line: null },
        });
      const thread = ({ id }) => ({
        individual_note: false,
        notes: all.filter((each) => each.id === id || each.replyTo === id).map(onLine),
      });
      return list(
        reviews.flatMap(({ id, bodyId, by, verdict, body, comments }) => [
          ...comments.filter(({ replyTo }) => !replyTo).map(thread),
          ...(body ? [alone(note(bodyId, by, body))] : []),
          ...(verdict ? [alone(note(id, by, VERDICTS[verdict], { system: true }))] : []),
        ]),
      );
    }),
    'GET /projects/(\\d+)/repository/commits/(\\w+)': ofPipeline((sha) => {
      const { commit, number } = host.checks.find(({ trialMerge }) => trialMerge === sha);
      return { json: { id: sha, parent_ids: [host.pull(number).baseTip, commit] } };
    }),
    'GET /projects/(\\d+)/repository/commits/(\\w+)/statuses': ofPipeline((sha) => {
      const jobs = host.checks.filter((each) => (each.trialMerge ?? each.commit) === sha && each.kind !== 'settings');
      return list(
        jobs.map(({ id, name, kind, failed, optional = false, summary }) => ({
          ...{ id, name, sha, status: failed ? 'failed' : 'success', allow_failure: optional },
          description: kind === 'status' ? summary : null,
          target_url: kind === 'status' ? `${host.url}/builds/${id}` : null,
        })),
      );
    }),
    'GET /projects/(\\d+)/jobs/(\\d+)/trace': ofPipeline((id) => {
      const { kind, log } = host.checks.find((each) => each.id === Number(id));
      if (kind !== 'job' || log === null) return NOT_FOUND;
      const section = (edge) => `section_${edge}:1577836800:step_script\r\x1b[0K`;
      return { text: `${section('start')}${log}${section('end')}\x1b[31;1mERROR: Job failed: exit code 1\x1b[0;m\n` };
    }),
  };
}
