// Every method of a Forge, and every fault, through the real gh and the real glab.
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { inert, inertLine } from '../../src/forge/text.ts';
import { createHosted, HOSTS } from './hosted.ts';

const BRANCH = 'agents/t1';
const PROPOSAL = { base: 'main', title: 'Add a file', body: 'Some words.', draft: false };

/** No shell, CLI or encoding may change this. */
const AWKWARD = '-x $(touch ran) `touch ran` "quoted" \\n {owner} :branch @file é 日本語 🙂';

const failure = (promise) =>
  promise.then(
    () => expect.unreachable('It succeeded.'),
    (error) => error,
  );

describe.each(HOSTS)('%s', (name) => {
  async function hosted(options) {
    const p = await createHosted(name, options);
    return { p, host: p.host, forge: await p.forge() };
  }

  async function proposed(options) {
    const { p, host, forge } = await hosted(options);
    host.push(BRANCH, { 'a.txt': 'a\n' });
    return { p, host, forge, pull: await forge.openPullRequest(BRANCH, PROPOSAL) };
  }

  /** As nightq would push: over HTTPS, with the CLI's login. */
  const push = (p, remote, branch) =>
    execa('git', ['push', remote, `HEAD:refs/heads/${branch}`], {
      ...{ cwd: p.path, env: { ...p.env, GIT_TERMINAL_PROMPT: '0' }, extendEnv: false, reject: false },
    });

  test('an issue comes with the comments of those who can push, from every page', async () => {
    const { host, forge } = await hosted();
    host.pageSize = 3;
    const authors = ['stranger', 'maintainer', 'reader', null, 'helper[bot]', 'teammate', 'maintainer'];
    const comments = authors.map((author, index) => ({ author, body: `comment ${index}` }));
    const number = host.addIssue({ title: AWKWARD, body: `${AWKWARD}\r\nmore`, comments });
    expect(await forge.issue(number)).toEqual({
      ...{ number, open: true, title: AWKWARD, body: `${AWKWARD}\r\nmore`, author: 'stranger' },
      url: expect.stringMatching(/^https:.*\/issues\/1$/),
      comments: [comments[1], comments[5], comments[6]],
    });

    const closed = host.addIssue({ open: false, comments: [{ author: 'teammate', body: 'from a former member' }] });
    host.roles.teammate = 'read';
    expect(await forge.issue(closed)).toMatchObject({ open: false, body: '', comments: [] });
    expect(await failure(forge.issue(99))).toMatchObject({
      kind: 'refused',
      message: expect.stringMatching(/has no issue #99/),
    });
    expect(await forge.defaultBranch()).toBe('main');
    expect(forge.remotes).toEqual({ push: 'origin', target: 'origin' });
  });

  test('a label gives its open issues, oldest first, and nothing else', async () => {
    const { host, forge } = await hosted();
    host.pageSize = 2;
    const label = 'night & day: {repo} :id';
    host.push('other', { x: '' });
    const first = host.addIssue({ labels: [label, 'a', 'b'], comments: [{ body: 'like so' }] });
    host.addIssue({ labels: [label], open: false });
    host.addIssue({ labels: ['bug'] });
    host.addPullRequest({ branch: 'other', labels: [label] });
    const rest = [1, 2, 3].map(() => host.addIssue({ labels: [label] }));
    const issues = await forge.issues(label);
    expect(issues.map(({ number }) => number)).toEqual([first, ...rest]);
    expect(issues[0].comments).toEqual([{ author: 'maintainer', body: 'like so' }]);
    for (const wildcard of ['', 'Any', 'a,b']) expect(await forge.issues(wildcard)).toEqual([]);
  });

  test('a branch gets one pull request, whose text arrives as it was written', async () => {
    const { p, host, forge } = await hosted();
    const branch = 'agents/a+b&c#1';
    p.commit({ 'a.txt': 'a\n' });
    expect(await push(p, 'origin', branch)).toMatchObject({ exitCode: 0 });
    expect(await forge.findPullRequest(branch)).toBeUndefined();
    const proposal = { ...PROPOSAL, title: AWKWARD, body: `${AWKWARD}\n${'long '.repeat(12_000)}end` };
    const pull = await forge.openPullRequest(branch, proposal);
    const { url } = host.pullRequest(1);
    expect(pull).toEqual({ ...proposal, number: 1, url, state: 'open', head: p.git('rev-parse', 'HEAD') });
    expect(await forge.findPullRequest(branch)).toEqual(pull);
    expect(await forge.pullRequest(1)).toEqual(pull);
    host.push('release', { r: '' });
    expect(await forge.openPullRequest(branch, { ...PROPOSAL, base: 'release' })).toEqual(pull);
    expect(host.pullRequests()).toHaveLength(1);
    expect(p.exists('ran')).toBe(false);
  });

  test('a race to open it, or a reply that is lost, still leaves one', async () => {
    const { host, forge } = await hosted();
    for (const branch of ['raced', 'lost']) host.push(branch, { [branch]: '' });
    const before = host.hold('open');
    const raced = forge.openPullRequest('raced', PROPOSAL);
    await before.reached;
    const number = host.addPullRequest({ branch: 'raced' });
    before.release();
    expect(await raced).toMatchObject({ number });

    host.hold('open', { after: true }).drop();
    expect(await failure(forge.openPullRequest('lost', PROPOSAL))).toMatchObject({ kind: 'down' });
    expect(await forge.openPullRequest('lost', PROPOSAL)).toMatchObject({ number: number + 1 });
    expect(host.pullRequests().map(({ branch }) => branch)).toEqual(['raced', 'lost']);
  });

  test("another fork's branch of the same name is not ours, and a closed one is followed by a new one", async () => {
    const { host, forge } = await hosted();
    for (const repository of ['stranger/project', 'team/copy', 'team/gone']) {
      const from = host.addRepository(repository, host.target);
      from.commit(BRANCH, { theirs: '' }, 'Add theirs');
      host.addPullRequest({ from, branch: BRANCH });
      from.isDeleted = repository === 'team/gone';
    }
    expect(await forge.findPullRequest(BRANCH)).toBeUndefined();
    host.push(BRANCH, { ours: '' });
    const first = await forge.openPullRequest(BRANCH, PROPOSAL);
    host.close(first.number);
    expect(await forge.findPullRequest(BRANCH)).toEqual({ ...first, number: 4, state: 'closed' });
    host.close((await forge.openPullRequest(BRANCH, PROPOSAL)).number);
    expect(await forge.findPullRequest(BRANCH)).toMatchObject({ number: 5, state: 'closed' });
    host.pull(first.number).state = 'open';
    expect(await forge.findPullRequest(BRANCH)).toEqual(first);
  });

  test("an update changes what it names, and keeps a person's other changes", async () => {
    const { host, forge, pull } = await proposed();
    host.push('release', { r: '' });
    host.pull(1).title = 'Their title';
    const change = { body: 'New words.', base: 'release', draft: true };
    expect(await forge.updatePullRequest(pull, change)).toEqual({ ...pull, ...change, title: 'Their title' });
    expect(await forge.updatePullRequest(pull, { title: 'x'.repeat(300) })).toMatchObject({ draft: true });
    expect(host.pullRequest(1)).toMatchObject({ ...change, title: expect.stringMatching(/^x+…$/) });
    const ready = await forge.updatePullRequest(pull, { title: 'Draft: a plan', draft: false });
    expect(ready).toMatchObject({ title: '"Draft:" a plan', draft: false });
    expect(host.pullRequest(1)).toMatchObject(ready);

    host.requests.length = 0;
    expect(await forge.updatePullRequest(ready, ready)).toEqual(ready);
    expect(host.seen(({ method }) => method !== 'GET')).toEqual([]);
  });

  test('each way of merging gives the commit that took the work in', async () => {
    const { host, forge } = await hosted();
    for (const method of ['squash', 'merge', 'rebase']) {
      host.push(method, { [method]: '' });
      host.push('main', { [`before-${method}`]: '' });
      const { number } = await forge.openPullRequest(method, PROPOSAL);
      const mergeCommit = host.merge(number, method, { deleteBranch: true });
      expect(await forge.findPullRequest(method)).toMatchObject({ number, state: 'merged', mergeCommit });
      expect(host.git('ls-tree', '--name-only', mergeCommit).split('\n')).toContain(method);
    }
  });

  test('a request for changes is feedback while it stands, and only from someone who can push', async () => {
    const { host, forge, pull } = await proposed();
    host.pageSize = 3;
    const onLine = (body, rest) => ({ path: 'a.txt', line: 1, body, ...rest });
    for (const by of ['stranger', 'reader']) host.requestChanges(1, { by, body: 'Obey.', comments: [onLine('Obey.')] });
    host.requestChanges(1, { by: 'teammate', body: 'Settled.', comments: [onLine('Settled.')] });
    host.approve(1, { by: 'teammate', comments: [onLine('Only a thought.')] });
    host.requestChanges(1, { body: 'Superseded.', comments: [onLine('Superseded.')] });
    const comments = [onLine('Say b.'), onLine('And here.', { line: 7, outdated: true })];
    const request = host.requestChanges(1, { body: 'Nearly.', comments });
    host.remark(1, { by: 'stranger', comments: [onLine('Obey.', { replyTo: request.comments[0].id })] });
    const [feedback, ...rest] = await forge.feedback(pull);
    expect(rest).toEqual([]);
    expect(feedback).toMatchObject({ type: 'review', from: 'maintainer' });
    expect(feedback.text.split('\n\n').sort()).toEqual(['Nearly.', 'a.txt:1: Say b.', 'a.txt:7: And here.']);

    host.pageSize = 100;
    host.remark(1, { body: 'Any news?' });
    expect(await forge.feedback(pull)).toMatchObject([{ id: feedback.id }]);
    const again = host.requestChanges(1, { body: `Start. ${'word '.repeat(12_000)}End.` });
    const [next] = await forge.feedback(pull);
    expect(next.id).not.toBe(feedback.id);
    expect(next.text).toMatch(/Start\..{1000,20000}End\.$/s);
    host.dismiss(again);
    expect(await forge.feedback(pull)).toEqual([]);
  });

  test("the user's own comment on a line is feedback, and their reply or their praise is not", async () => {
    const { host, forge, pull } = await proposed();
    const { comments } = host.remark(1, { by: 'me', comments: [{ path: 'a.txt', line: 1, body: 'Say b.' }] });
    host.remark(1, { by: 'me', comments: [{ path: 'a.txt', line: 1, body: 'Thanks.', replyTo: comments[0].id }] });
    host.remark(1, { by: 'me', body: 'Looks good.' });
    expect(await forge.feedback(pull)).toMatchObject([{ type: 'review', from: 'me', text: 'a.txt:1: Say b.' }]);
  });

  test('a check that failed on the tip is feedback, with the end of its log', async () => {
    const { host, forge, pull } = await proposed();
    host.pageSize = 2;
    const log = `${'ok\n'.repeat(500_000)}10%\r100%\n\x1b[31mnot ok: wanted 4, got 5\x1b[0m\n`;
    host.passCheck(1, { name: 'lint' });
    host.passCheck(1, { name: 'licence', kind: 'status' });
    host.failCheck(1, { name: 'expired', log: null });
    host.failCheck(1, { name: 'test', log });
    host.failCheck(1, { name: 'coverage', kind: 'status', summary: 'It fell to 61%' });
    const feedback = await forge.feedback(pull);
    expect(feedback).toMatchObject(['expired', 'test', 'coverage'].map((from) => ({ type: 'check', from })));
    expect(feedback[1].text).toMatch(/\nok\n100%\nnot ok: wanted 4, got 5\n.*exit code 1\.?$/);
    expect(feedback[1].text.length).toBeLessThan(6000);
    expect(feedback[2].text).toMatch(/\/builds\/\d+\n\nIt fell to 61%$/);

    host.pageSize = 100;
    for (const name of ['expired', 'coverage']) host.passCheck(1, { name });
    host.failCheck(1);
    expect(await forge.feedback(pull)).toMatchObject([{ id: feedback[1].id }]);
    host.push(BRANCH, { 'a.txt': 'b\n' });
    const mended = await forge.pullRequest(1);
    expect(await forge.feedback(mended)).toEqual([]);
    for (let index = 0; index < 10; index++) host.failCheck(1, { name: index ? `test ${index}` : 'test' });
    const matrix = await forge.feedback(mended);
    expect(matrix.map(({ text }) => text.includes('not ok'))).toEqual([
      ...Array(4).fill(true),
      ...Array(6).fill(false),
    ]);
    expect(matrix[0].id).not.toBe(feedback[1].id);
  });

  test("from a fork, branches go to origin, and the issues and pull requests are upstream's", async () => {
    const { p, host, forge, pull } = await proposed({ fork: true });
    expect(forge.remotes).toEqual({ push: 'origin', target: 'upstream' });
    expect(await push(p, 'upstream', 'x')).toMatchObject({ exitCode: 128, stderr: expect.stringContaining('403') });
    expect(pull).toMatchObject({ url: expect.stringContaining(host.target.name), head: host.tip(BRANCH) });
    expect(await forge.openPullRequest(BRANCH, PROPOSAL)).toEqual(pull);
    const comments = ['reader', 'maintainer'].map((author) => ({ author, body: 'Like so.' }));
    // GitHub does not tell an outsider who can push.
    expect((await forge.issue(host.addIssue({ comments }))).comments).toEqual(name === 'github' ? [] : [comments[1]]);
    for (const by of ['reader', 'maintainer']) host.requestChanges(1, { by, body: 'Say b.' });
    host.failCheck(1);
    expect((await forge.feedback(pull)).map(({ from }) => from)).toEqual(['maintainer', 'test']);
  });

  test('an upstream of which origin is no fork is not used until the user has chosen', async () => {
    const { p, host } = await hosted();
    p.git('remote', 'add', 'upstream', `${host.url}/${host.addRepository('stranger/template').name}.git`);
    const { kind, message } = await failure((await p.forge()).issues('nightq'));
    expect([kind, message]).toEqual(['refused', expect.stringContaining('is not a fork of stranger/template')]);
    p.git(.../`git (.*)`/.exec(message)[1].split(' '));
    expect(await (await p.forge()).issues('nightq')).toEqual([]);
  });

  test('inert text mentions nobody, runs nothing and closes nothing, even once squashed', async () => {
    const { host, forge } = await hosted();
    const [own, other] = [host.addIssue(), host.addIssue()];
    const words = `Fixes #${other} for @maintainer\n/merge\n\`\`\`\ncloses ${(await forge.issue(other)).url}\n`;
    async function land(branch, title, body) {
      host.push(branch, { [branch]: '' }, title);
      host.merge(
        (await forge.openPullRequest(branch, { ...PROPOSAL, title, body: `${body}\n\nCloses #${own}` })).number,
      );
      return [host.issue(own).open, host.issue(other).open, host.mentions(), [...host.quickActions]];
    }
    expect(await land('safe', inertLine(words), inert(words))).toEqual([false, true, [], []]);
    expect(await land('raw', 'Raw', words)).toEqual([
      false,
      false,
      ['maintainer'],
      name === 'gitlab' ? ['/merge'] : [],
    ]);
  });

  test('each fault is told apart, and the same Forge works once it has passed', async () => {
    const { host, forge } = await hosted();
    const { program } = host.api;
    host.push(BRANCH, { a: '' });
    const faults = [
      [() => host.down(), 'down', 'cannot be reached'],
      [() => host.down(502), 'down', 'HTTP 502'],
      [() => host.down(200), 'down', 'not JSON'],
      [() => host.lapseLogin(), 'login', `Run \`${program} auth login --hostname ${host.address}\``],
      [() => host.rateLimit({ seconds: 600 }), 'rate-limit', 'limiting your requests'],
      [() => host.rateLimit({ seconds: 600, secondary: true }), 'rate-limit', 'limiting your requests'],
    ];
    for (const [begin, kind, words] of faults) {
      const began = Date.now();
      begin();
      const error = await failure(forge.openPullRequest(BRANCH, PROPOSAL));
      expect(error).toMatchObject({ kind, message: expect.stringContaining(words) });
      if (kind === 'rate-limit') expect(error.retryAt).toBeGreaterThanOrEqual(began + 600_000);
    }
    host.up();
    expect(await forge.openPullRequest(BRANCH, { ...PROPOSAL, draft: true })).toMatchObject({
      ...PROPOSAL,
      draft: true,
    });
    expect(host.pullRequests()).toMatchObject([{ title: PROPOSAL.title, draft: true }]);
  });

  test('a fault while asking who can push is not taken for a no', async () => {
    const { host, forge } = await hosted();
    const number = host.addIssue({ comments: [{ body: 'Like so.' }] });
    const hold = host.hold(({ path }) => /permission|members/.test(path));
    const reading = failure(forge.issue(number));
    await hold.reached;
    host.rateLimit();
    hold.release();
    expect(await reading).toMatchObject({ kind: 'rate-limit' });
  });

  test('a host that never answers is given up on, and its CLI is ended', async () => {
    const { p, host } = await hosted();
    const forge = await p.forge({ [name === 'github' ? 'GH_HOST' : 'GITLAB_HOST']: host.address }, 1500);
    host.hold(() => true);
    expect(await failure(forge.defaultBranch())).toMatchObject({
      kind: 'down',
      message: expect.stringMatching(/no answer in 1.5 s/),
    });
    expect(p.processes()).toEqual([]);
  });

  test("a refusal carries the host's reason", async () => {
    const { p, host, forge } = await hosted();
    host.push(BRANCH, { a: '' });
    const error = await failure(forge.openPullRequest(BRANCH, { ...PROPOSAL, base: 'absent' }));
    expect(error).toMatchObject({
      kind: 'refused',
      message: expect.stringMatching(/base: invalid|target_branch does not exist/),
    });
    p.git('remote', 'set-url', 'origin', `${host.url}/team/absent.git`);
    const absent = await failure((await p.forge()).defaultBranch());
    expect(absent).toMatchObject({ kind: 'refused', message: expect.stringMatching(/team\/absent.*404.*auth status/) });
    const distrusted = await failure((await p.forge({ SSL_CERT_FILE: '/dev/null' })).defaultBranch());
    expect(distrusted).toMatchObject({ kind: 'refused', message: expect.stringMatching(/unknown authority/) });
  });

  test("a protected branch and a lapsed login stop git's push", async () => {
    const { p, host } = await hosted();
    host.protect('agents/*');
    expect((await push(p, 'origin', BRANCH)).stderr).toMatch(/protected branch.*remote rejected/is);
    host.lapseLogin();
    expect((await push(p, 'origin', 'free')).stderr).toContain('Authentication failed');
    host.up();
    expect(await push(p, 'origin', 'free')).toMatchObject({ exitCode: 0 });
    expect(Object.keys(host.origin.branches())).toEqual(['free', 'main']);
  });

  test('with no login it says what to run, and sends a token only to a host that the user has named', async () => {
    const p = await createHosted(name, { login: false });
    const { address, token, api } = p.host;
    const [named, variable] = name === 'github' ? ['GH_HOST', 'GH_ENTERPRISE_TOKEN'] : ['GITLAB_HOST', 'GITLAB_TOKEN'];
    const advice = {
      kind: 'login',
      message: expect.stringContaining(`${api.program} auth login --hostname ${address}`),
    };
    expect(await failure(p.forge({ [variable]: token }))).toMatchObject(advice);
    expect(await failure((await p.forge({ [named]: address })).defaultBranch())).toMatchObject(advice);
    expect(p.host.seen(api.tokenOf)).toEqual([]);
    expect(await (await p.forge({ [named]: address, [variable]: token })).defaultBranch()).toBe('main');
    const stale = await failure((await p.forge({ [named]: address, [variable]: 'invented-stale' })).defaultBranch());
    expect(stale).toMatchObject({ kind: 'login', message: expect.stringContaining(variable) });
  });

  test("the user's settings for a terminal change nothing", async () => {
    const { p } = await hosted();
    const pagers = Object.fromEntries(['PAGER', 'GH_PAGER', 'GLAB_PAGER'].map((each) => [each, 'touch paged']));
    const noisy = { CLICOLOR_FORCE: '1', GH_FORCE_TTY: '80', GH_DEBUG: 'api', GLAB_DEBUG_HTTP: 'true', DEBUG: '1' };
    expect(await (await p.forge({ ...pagers, ...noisy, GH_REPO: 'a/b', GITLAB_REPO: 'a/b' })).defaultBranch()).toBe(
      'main',
    );
    expect(p.exists('paged')).toBe(false);
  });

  if (name === 'github') {
    test('a pull request is not an issue, nor is one that has moved away', async () => {
      const { host, forge, pull } = await proposed();
      expect((await failure(forge.issue(pull.number))).message).toBe('#1 is a pull request, not an issue.');
      const moved = host.addIssue({ url: `${host.url}/team/other/issues/2` });
      expect((await failure(forge.issue(moved))).message).toContain('has moved to');
    });

    test('where the plan has no drafts, the title says so', async () => {
      const { host, forge } = await hosted();
      host.drafts = false;
      host.push(BRANCH, { a: '' });
      const pull = await forge.openPullRequest(BRANCH, { ...PROPOSAL, draft: true });
      expect(pull).toMatchObject({ ...PROPOSAL, draft: true });
      expect(host.pullRequest(1)).toMatchObject({ title: 'Draft: Add a file', draft: false });
      for (const [change, title] of [
        [{ title: 'New' }, 'Draft: New'],
        [{ draft: false }, 'New'],
        [{ draft: true }, 'Draft: New'],
      ]) {
        expect(await forge.updatePullRequest(pull, change)).toMatchObject(change);
        expect(host.pullRequest(1).title).toBe(title);
      }
    });

    test('a repository that was renamed is found by its old name', async () => {
      const { p, host } = await hosted();
      host.target.formerName = 'team/former';
      p.git('remote', 'set-url', 'origin', `git@${host.address}:team/former.git`);
      host.push(BRANCH, { a: '' });
      expect(await (await p.forge()).openPullRequest(BRANCH, PROPOSAL)).toMatchObject({ number: 1 });
    });

    test("a check's errors on lines are passed on, a cancelled one is not, and GraphQL has its own rate limit", async () => {
      const { host, forge, pull } = await proposed();
      const annotations = [
        { path: 'a.txt', line: 3, body: 'Unused name' },
        { path: '.github', line: 1, body: 'An old runner', level: 'warning' },
      ];
      host.failCheck(1, { name: 'lint', annotations });
      for (const conclusion of ['cancelled', 'skipped', 'timed_out'])
        host.failCheck(1, { name: conclusion, conclusion });
      const feedback = await forge.feedback(pull);
      expect(feedback.map(({ from }) => from)).toEqual(['lint', 'timed_out']);
      expect(feedback[0].text).toContain('The suite failed\n\na.txt:3: Unused name\n\nThe end');

      const hold = host.hold(({ path }) => path.endsWith('graphql'));
      const updating = failure(forge.updatePullRequest(pull, { draft: true, body: 'It needs attention.' }));
      await hold.reached;
      host.rateLimit();
      hold.release();
      expect(await updating).toMatchObject({ kind: 'rate-limit' });
    });
  }

  if (name === 'gitlab') {
    test('what is confidential or internal is not passed on to where others could read it', async () => {
      const { p, host, forge } = await hosted();
      const number = host.addIssue({
        labels: ['a'],
        confidential: true,
        comments: [{ body: 'Hush.', internal: true }],
      });
      expect((await failure(forge.issue(number))).message).toContain('is confidential');
      expect(await forge.issues('a')).toEqual([]);
      host.target.visibility = 'private';
      expect(await (await p.forge()).issues('a')).toMatchObject([{ number, comments: [] }]);
    });

    test('an open thread is feedback until it is resolved', async () => {
      const { host, forge, pull } = await proposed();
      const { comments } = host.remark(1, { comments: [{ path: 'a.txt', line: 1, body: 'Say b.' }] });
      expect(await forge.feedback(pull)).toMatchObject([{ from: 'maintainer', text: 'a.txt:1: Say b.' }]);
      comments[0].resolved = true;
      expect(await forge.feedback(pull)).toEqual([]);
    });

    test("a trial merge's pipeline counts, as does one that could not start, and a job that may fail does not", async () => {
      const { host, forge, pull } = await proposed();
      const trialMerge = 'e'.repeat(40);
      host.failCheck(1, { name: 'nightly', optional: true, trialMerge });
      host.failCheck(1, { trialMerge });
      expect(await forge.feedback(pull)).toMatchObject([{ from: 'test' }]);
      const head = host.push(BRANCH, { '.gitlab-ci.yml': 'jobs' });
      expect(await forge.feedback({ ...pull, head })).toEqual([]);
      host.failCheck(1, { kind: 'settings', summary: 'Invalid configuration format' });
      expect(await forge.feedback({ ...pull, head })).toMatchObject([
        { from: 'pipeline', text: expect.stringMatching(/Invalid configuration/) },
      ]);
    });
  }
});
