// A code host's token reaches no agent and no gate, unless the user passes it by name.
import { expect, test } from 'vitest';
import { reported } from '../../support/branches.ts';
import { createProject } from '../../support/project.ts';

const NAMES = `GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN GITLAB_TOKEN GITLAB_ACCESS_TOKEN
  OAUTH_TOKEN CI_JOB_TOKEN`.split(/\s+/);

/** Shell that notes which of the tokens it has. */
const note = (who) => `echo "${who}:" $(env | sed -n 's/=invented-token-.*//p') >> "$TEST_ROOT/signals/had"`;

function project(options) {
  const p = createProject(options);
  for (const name of NAMES) p.env[name] = `invented-token-${name.toLowerCase()}`;
  return p;
}

const had = (p) => [...new Set(p.marks('had'))].sort();

test.each([true, false])('providers and gates get none, even with no sandbox (in git: %s)', async (git) => {
  const p = project({
    git,
    providers: { a: { script: `${note('agent')}; touch x; echo done`, unset_env: [] } },
    settings: { setup: note('setup'), verify: note('verify'), prove: false },
  });
  await p.ok('wait', p.queue('t'));
  expect(had(p)).toEqual(git ? ['agent:', 'setup:', 'verify:'] : ['agent:', 'verify:']);
});

test('each gets the one that the user names for it, and the notify hook keeps them', async () => {
  const p = project({
    git: true,
    providers: { a: { script: `${note('agent')}; touch x; echo done`, api_key_env: 'GH_TOKEN' } },
    settings: {
      setup: note('setup'),
      verify: `: "$GITLAB_TOKEN"; ${note('verify')}`,
      prove: false,
      notify: ['sh', '-c', 'echo "$GITLAB_TOKEN" >> "$TEST_ROOT/signals/notified"'],
    },
  });
  p.write(`${p.home}/.npmrc`, `//127.0.0.1:1/:_authToken=\${GITHUB_TOKEN}\n`);
  p.queue('t');
  await p.ok('run', '--wait');
  expect(had(p)).toEqual(['agent: GH_TOKEN', 'setup: GITHUB_TOKEN', 'verify: GITLAB_TOKEN']);
  expect(await p.marked('notified')).toContain(p.env.GITLAB_TOKEN);
});

test('work that holds one has the secret warning', async () => {
  const p = project({ git: true, providers: { a: 'cp "$HOME/found" notes.txt; echo done' } });
  p.write(`${p.home}/found`, `${p.env.GITLAB_TOKEN}\n`);
  await p.agents('wait', p.queue('t'));
  const { t } = await reported(p);
  expect(JSON.stringify(t)).toContain('"code":"secret"');
  expect(JSON.stringify(t)).not.toContain(p.env.GITLAB_TOKEN);
});
