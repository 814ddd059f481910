// What a code host holds, and the handle with which a test plays everyone else on it. github.ts and gitlab.ts show it.
import { onTestFinished } from 'vitest';
import { Repository } from './repository.ts';

/** `me` is who the CLI is logged in as. `reader` belongs to the organisation and cannot push; `stranger` has no role. */
export const ROLES = { me: 'write', maintainer: 'admin', teammate: 'write', reader: 'read', stranger: undefined };

/** Wider than either host's own, so that what passes here passes on both. */
const CLOSES =
  /\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?):? +(?:issues? +)?(?:[\w./-]*#|GH-|https:\S+\/issues\/)(\d+)/gi;

export class Host {
  /** Each as `{ method, path, query, body, headers }`. git's have a path that ends in such as `git-receive-pack`. */
  requests = [];
  /** The GitLab quick actions that a description has run. */
  quickActions = [];
  roles = { ...ROLES };
  /** The most items in one page of a list. */
  pageSize = 100;
  /** Whether GitHub's plan has drafts. GitLab always has. */
  drafts = true;
  issues = [];
  pulls = [];
  checks = [];
  holds = [];
  fault = undefined;
  #ids = 1000;
  #root;

  constructor(api, address, root) {
    Object.assign(this, { api, address, url: `https://${address}`, token: 'invented-host-token', repositories: [] });
    this.#root = root;
    /** It takes the issues and pull requests. */
    this.target = this.addRepository(api.project);
    /** Where the user's branches go. */
    this.origin = this.target;
    onTestFinished(() => {
      for (const hold of this.holds) hold.drop();
    });
  }

  nextId() {
    return ++this.#ids;
  }

  addRepository(name, parent) {
    const repository = new Repository(this.#root, this.nextId(), name, parent);
    if (parent) repository.git('fetch', '--quiet', parent.folder, 'main:main');
    this.repositories.push(repository);
    return repository;
  }

  #nextNumber(own) {
    return (this.api.sharesNumbers ? this.issues.length + this.pulls.length : own.length) + 1;
  }

  canWrite(login) {
    return ['write', 'admin'].includes(this.roles[login]);
  }

  /** Returns its number. Each comment is `{ author, body }`. */
  addIssue({ title = 'An issue', body = '', labels = [], author = 'stranger', comments = [], ...rest } = {}) {
    const number = this.#nextNumber(this.issues);
    this.issues.push({ number, title, body, labels, author, open: true, comments: [], ...rest });
    for (const comment of comments) this.comment(number, comment);
    return number;
  }

  /** It has `open`, `labels` and the rest, which a test may change. */
  issue(number) {
    return this.issues.find((each) => each.number === number);
  }

  comment(number, comment) {
    this.issue(number).comments.push({ id: this.nextId(), author: 'maintainer', ...comment });
  }

  /** Opens one as someone else would, and returns its number. */
  addPullRequest({ branch, base = 'main', title = 'A change', body = '', from = this.origin, ...rest }) {
    const number = this.#nextNumber(this.pulls);
    const url = `${this.url}/${this.target.name}/${this.api.pullPath}/${number}`;
    const pull = { number, url, state: 'open', draft: false, author: 'teammate', reviews: [] };
    this.pulls.push({ ...pull, branch, base, title, body, from, ...rest });
    this.refresh();
    return number;
  }

  /** Catches up with the pushes since it last looked. */
  refresh() {
    const open = this.pulls.filter(({ state }) => state === 'open');
    if (open.length === 0) return;
    const tips = new Map([...new Set([this.target, ...open.map(({ from }) => from)])].map((r) => [r, r.branches()]));
    for (const pull of open) {
      const [head, baseTip] = [tips.get(pull.from)[pull.branch], tips.get(this.target)[pull.base]];
      if (head && head !== pull.head) {
        const ref = `refs/${this.api.refFolder}/${pull.number}/head`;
        this.target.git('fetch', '--quiet', pull.from.folder, `+refs/heads/${pull.branch}:${ref}`);
        pull.head = head;
      }
      if (baseTip && pull.baseTip && baseTip !== pull.baseTip && this.target.holds(pull.base, pull.head))
        Object.assign(pull, { state: 'merged', method: 'merge', mergeCommit: baseTip });
      else if (!head || !baseTip) pull.state = 'closed';
      pull.baseTip = baseTip;
    }
  }

  /**
   * Oldest first, each as `{ number, url, state, draft, title, body, base, branch, head, mergeCommit }`. On GitLab a draft's
   * title is given without its mark.
   */
  pullRequests() {
    this.refresh();
    return this.pulls.map(({ number, url, state, draft, title, body, base, branch, head, mergeCommit }) => ({
      ...{ number, url, state, draft, title, body },
      ...{ base, branch, head, mergeCommit },
    }));
  }

  pullRequest(number) {
    return this.pullRequests().find((each) => each.number === number);
  }

  pull(number) {
    this.refresh();
    return this.pulls.find((each) => each.number === number);
  }

  #review(number, verdict, { by = 'maintainer', body = '', comments = [] }) {
    const numbered = comments.map((comment) => ({ id: this.nextId(), ...comment }));
    const review = { by, verdict, body, comments: numbered, bodyId: this.nextId(), id: this.nextId() };
    this.pull(number).reviews.push(review);
    return review;
  }

  /** Takes `{ by, body, comments: [{ path, line, body }] }`. */
  requestChanges(number, review = {}) {
    return this.#review(number, 'changes', review);
  }

  approve(number, review = {}) {
    return this.#review(number, 'approved', review);
  }

  /** A review with no verdict, which is the only kind that a pull request's author can give on GitHub. */
  remark(number, review = {}) {
    return this.#review(number, undefined, review);
  }

  /** Takes what `requestChanges` returned. On GitLab its reviewer is asked to review again. */
  dismiss(review) {
    review.dismissed = true;
  }

  /** On the tip. A `job` is the host's own and has a `log`; a `status` is another service's. */
  failCheck(number, check = {}) {
    this.#check(number, { failed: true, summary: 'The suite failed', log: 'not ok 1\n', ...check });
  }

  passCheck(number, check = {}) {
    this.#check(number, { failed: false, summary: 'The suite passed', log: 'ok 1\n', ...check });
  }

  #check(number, { name = 'test', kind = 'job', ...check }) {
    const { head: commit } = this.pull(number);
    this.checks = this.checks.filter((each) => each.commit !== commit || each.name !== name);
    this.checks.push({ id: this.nextId(), number, commit, name, kind, ...check });
  }

  /**
   * By `squash`, `merge` or `rebase`; returns the base's new tip. It closes the issues that its words name. With
   * `deleteBranch`, the pull requests that are based on its branch move to its base, as on both hosts.
   */
  merge(number, method = 'squash', { deleteBranch = false } = {}) {
    const pull = this.pull(number);
    if (pull.state !== 'open' || pull.draft) throw new Error(`The host would not merge #${number}: it is not ready.`);
    const message = method === 'squash' ? `${pull.title} (#${number})\n\n${pull.body}` : `Merge ${pull.branch}`;
    const mergeCommit = this.target.merge(pull.base, pull.head, method, message);
    Object.assign(pull, { state: 'merged', method, mergeCommit });
    if (pull.base === 'main') {
      const words = `${pull.body}\n${this.target.git('log', '--format=%B', `${pull.baseTip}..${mergeCommit}`)}`;
      for (const [, closed] of words.matchAll(CLOSES)) Object.assign(this.issue(Number(closed)) ?? {}, { open: false });
    }
    if (deleteBranch) {
      for (const child of this.pulls) if (child.state === 'open' && child.base === pull.branch) child.base = pull.base;
      pull.from.git('update-ref', '-d', `refs/heads/${pull.branch}`);
    }
    return mergeCommit;
  }

  close(number) {
    this.pull(number).state = 'closed';
  }

  /** Everyone whom a pull request's title, body or commits would notify. */
  mentions() {
    this.refresh();
    const texts = this.pulls.flatMap(({ title, body, head }) => [title, body, this.git('log', '--format=%B', head)]);
    return [...new Set(texts.flatMap((text) => text.match(/(?<=(?<![a-z\d])@)[a-z\d][\w/-]*/gi) ?? []))];
  }

  /** git, in the bare repository that takes the pull requests. `origin.git` is the fork's, if there is one. */
  git(...args) {
    return this.target.git(...args);
  }

  /** Where a branch that the user pushed is, if it is there. */
  tip(branch) {
    return this.origin.branches()[branch];
  }

  /** A teammate's commit, which it returns. A new branch starts from main. */
  push(branch, files, message = 'Change files') {
    return (branch === 'main' ? this.target : this.origin).commit(branch, files, message);
  }

  /** Refuses every push to the branches that match a shell pattern. */
  protect(pattern) {
    this.origin.protect(pattern, this.api.protectedWords);
  }

  /** For the API and for git. With no status, connections are cut. */
  down(status) {
    this.fault = { kind: 'down', status };
  }

  /** For the API. GitHub also has a `secondary` limit. */
  rateLimit({ secondary = false, seconds = 1 } = {}) {
    this.fault = { kind: 'rate-limit', secondary, seconds };
  }

  /** For the API and for pushes. */
  lapseLogin() {
    this.fault = { kind: 'login' };
  }

  /** Ends any of those three. */
  up() {
    this.fault = undefined;
  }

  /**
   * Holds the next request that matches: `'open'` for the opening of a pull request, `'push'`, or a function of the request.
   * With `after`, the host does what was asked and holds only its reply. Await `reached`; then `release()` goes on, and
   * `drop()` cuts the connection.
   */
  hold(match, { after = false } = {}) {
    const hold = { matches: MATCHES[match] ?? match, after };
    hold.reached = new Promise((resolve) => {
      hold.reach = resolve;
    });
    hold.outcome = new Promise((resolve) => {
      hold.release = () => resolve('release');
      hold.drop = () => resolve('drop');
    });
    this.holds.push(hold);
    return hold;
  }

  /** The requests so far that match, as for `hold`. */
  seen(match) {
    return this.requests.filter(MATCHES[match] ?? match);
  }
}

const MATCHES = {
  open: ({ method, path }) => method === 'POST' && /\/(?:pulls|merge_requests)$/.test(path),
  push: ({ method, path }) => method === 'POST' && path.endsWith('/git-receive-pack'),
};
