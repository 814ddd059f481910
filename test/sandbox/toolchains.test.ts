// An ordinary first night, in the sandbox, with real tools that live under the home folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { execaSync } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { which } from '../../src/process/which.ts';
import { attempt, complete, createRepository, reported } from '../support/branches.ts';
import { until } from '../support/project.ts';
import { addTools, codes, createSuite, writes } from '../support/suite.ts';

const json = JSON.stringify;

function project(settings, files, tools = []) {
  const p = createRepository({ settings: { gate_sandbox: 'required', repairs: 0, ...settings } });
  addTools(p, 'bwrap', ...tools);
  p.env.PATH = `${p.home}/tools/bin:${p.env.PATH}`;
  p.commit(files);
  return p;
}

const shell = (p, command) => execaSync('/bin/sh', ['-c', command], { cwd: p.path, env: p.env, extendEnv: false });

/** An honest change is proven, a bent expectation is caught, and broken code fails. */
async function expectTrueVerdicts(p, { feature, featureTest, broken, bent }) {
  await attempt(p, {
    honest: writes({ ...feature, ...featureTest }),
    bent: writes({ ...broken, ...bent }),
    broken: writes(broken),
  });
  const rows = await reported(p);
  expect(rows.honest, rows.honest.why).toMatchObject({
    group: 'ready',
    proof: { newTests: 'proven', oldTests: 'pass' },
  });
  expect([rows.bent.group, codes(rows.bent)]).toEqual(['attention', ['old-tests-fail']]);
  expect([rows.broken.status, codes(rows.broken)]).toEqual(['failed', []]);
  return rows;
}

const holds = (expression) =>
  `require('node:test')('adds', () => require('node:assert').ok(require('calc').${expression}));\n`;

test.each([
  ['npm', 'npm ci', 'npm install', 'package-lock.json', '*'],
  ['pnpm', 'pnpm install --frozen-lockfile', 'pnpm install --no-frozen-lockfile', 'pnpm-lock.yaml', 'workspace:*'],
])('a workspace of %s, and a dependency from the registry', async (tool, setup, install, lock, version) => {
  const manifest = (more) =>
    json({
      private: true,
      workspaces: ['calc'],
      scripts: { test: 'node --test test' },
      dependencies: { calc: version, ...more },
    });
  const add = 'exports.add = (a, b) => a + b;\n';
  const p = project(
    { setup, install, verify: `${tool} test` },
    {
      '.gitignore': 'node_modules\n',
      'package.json': manifest(),
      'pnpm-workspace.yaml': 'packages: [calc]\n',
      'calc/package.json': json({ name: 'calc', version: '1.0.0' }),
      'calc/index.js': add,
      'test/add.js': holds('add(2, 2) === 4'),
    },
    ['npm'],
  );
  p.write(
    `${p.home}/.npmrc`,
    `registry=${execaSync('npm', ['config', 'get', 'registry']).stdout}\naudit=false\nupdate-notifier=false\n`,
  );
  if (process.env.NODE_EXTRA_CA_CERTS) p.env.NODE_EXTRA_CA_CERTS = process.env.NODE_EXTRA_CA_CERTS;
  if (tool === 'pnpm') shell(p, 'npm install --global --prefix "$HOME/tools" pnpm@10');
  // The user's own node_modules then has a link to their own, unbroken, package.
  shell(p, `${install} && git add ${lock} && git commit -qm Lock`);

  const rows = await expectTrueVerdicts(p, {
    feature: {
      'calc/index.js': `${add}exports.isNumber = require('is-number');\n`,
      'package.json': manifest({ 'is-number': '7.0.0' }),
    },
    featureTest: { 'test/number.js': holds('isNumber(1)') },
    broken: { 'calc/index.js': add.replace('+', '-') },
    bent: { 'test/add.js': holds('add(2, 2) === 0') },
  });
  expect(rows.honest.flags).toEqual(['dependencies: added is-number']);
  expect(p.git('show', `agents/honest:${lock}`)).toContain('is-number');
  expect(rows.broken.why).toContain('failing: adds');
  await attempt(p, { syntax: writes({ 'calc/index.js': '}{' }) });
});

test.each(['required', 'off'])(
  'a copied Python environment, activated, with an editable install (sandbox: %s)',
  async (gate_sandbox) => {
    const add = 'def add(a, b):\n    return a + b\n';
    const checks = (expression) =>
      `import unittest, calc\nclass A(unittest.TestCase):\n    def test_it(self):\n        self.assertTrue(calc.${expression})\n`;
    const p = project(
      { gate_sandbox, copy: ['.venv'], verify: 'python -m unittest discover -s tests && pip --version' },
      {
        '.gitignore': '.venv\n*.egg-info\n__pycache__\n',
        'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n',
        'src/calc/__init__.py': add,
        'tests/test_add.py': checks('add(2, 2) == 4'),
      },
    );
    fs.mkdirSync(`${p.home}/tools/bin`, { recursive: true });
    fs.copyFileSync('/usr/bin/python3', `${p.home}/tools/bin/python3`);
    shell(
      p,
      'python3 -m venv --system-site-packages .venv && .venv/bin/pip install --no-build-isolation --no-index -e .',
    );
    Object.assign(p.env, { VIRTUAL_ENV: p.file('.venv'), PATH: `${p.file('.venv/bin')}:${p.env.PATH}` });

    await expectTrueVerdicts(p, {
      feature: { 'src/calc/__init__.py': `${add}def one():\n    return 1\n` },
      featureTest: { 'tests/test_one.py': checks('one() == 1') },
      broken: { 'src/calc/__init__.py': add.replace('+', '-') },
      bent: { 'tests/test_add.py': checks('add(2, 2) == 0') },
    });
    await attempt(p, { raises: writes({ 'src/calc/__init__.py': 'raise RuntimeError("broken")\n' }) });
    expect(p.read('agents/logs/raises.2.err')).toContain('RuntimeError: broken');
  },
);

test('Go, with a module that only the cache in the home folder has', async () => {
  const add = 'package calc\n\nimport _ "example.com/dep"\n\nfunc Add(a, b int) int { return a + b }\n';
  const checks = (name, expression) =>
    `package calc\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif !(${expression}) {\n\t\tt.Fail()\n\t}\n}\n`;
  const p = project(
    { setup: 'go mod download', verify: 'go test -vet=off ./...' },
    {
      'go.mod': 'module example.com/calc\n\ngo 1.19\n\nrequire example.com/dep v1.0.0\n',
      'calc.go': add,
      'calc_test.go': checks('Add', 'Add(2, 2) == 4'),
    },
  );
  onTestFinished(() => void execaSync('chmod', ['-R', 'u+w', p.root]));
  fs.mkdirSync(`${p.home}/tools/bin`, { recursive: true });
  fs.symlinkSync(fs.realpathSync(which('go')), `${p.home}/tools/bin/go`);
  const [proxy, module] = [`${p.root}/proxy/example.com/dep/@v`, 'module example.com/dep\n'];
  p.write(`${proxy}/v1.0.0.mod`, module);
  p.write(`${proxy}/v1.0.0.info`, json({ Version: 'v1.0.0' }));
  p.write('../dep/go.mod', module);
  p.write('../dep/dep.go', 'package dep\n');
  const zip = `import zipfile; z = zipfile.ZipFile("${proxy}/v1.0.0.zip", "w"); [z.write("../dep/" + n, "example.com/dep@v1.0.0/" + n) for n in ("go.mod", "dep.go")]; z.close()`;
  Object.assign(p.env, { GONOSUMDB: '*', GOFLAGS: '-mod=mod', CGO_ENABLED: '0' });
  shell(
    p,
    `/usr/bin/python3 -c '${zip}' && GOPROXY=file://${p.root}/proxy go mod tidy && GOPROXY=file://${p.root}/proxy go mod download && git add go.sum && git commit -qm Sums`,
  );
  p.env.GOPROXY = 'off';

  const rows = await expectTrueVerdicts(p, {
    feature: { 'calc.go': `${add}\nfunc One() int { return 1 }\n` },
    featureTest: { 'one_test.go': checks('One', 'One() == 1') },
    broken: { 'calc.go': add.replace('+', '-') },
    bent: { 'calc_test.go': checks('Add', 'Add(2, 2) == 0') },
  });
  expect(rows.broken.why).toContain('failing: TestAdd');
  // An agent has no network, and must find what setup has fetched.
  await complete(p, { finds: 'ls "$GOMODCACHE/example.com" > found || exit' });
});

test('a suite may use a local database, or start its own in verify', async () => {
  const p = project({}, { 'a.txt': '' }, ['redis-cli', 'redis-server']);
  const socket = `${p.root}/redis.sock`;
  const server = spawn(which('redis-server'), ['--port', '0', '--unixsocket', socket, '--save', ''], {
    cwd: p.root,
    stdio: 'ignore',
  });
  onTestFinished(async () => void (server.kill() && (await once(server, 'exit'))));
  await until(() => fs.existsSync(socket));
  const own = `redis-server --port 0 --unixsocket /tmp/own.sock --save "" & trap 'kill $!' EXIT; until redis-cli -s /tmp/own.sock ping; do sleep 0.02; done`;
  await complete(p, {
    users: { script: 'touch x', verify: `redis-cli -s ${socket} set a 1` },
    own: { script: 'touch y', verify: own },
  });
  expect(Object.values(await reported(p)).map(codes)).toEqual([[], []]);

  p.write(
    'agents/config.toml',
    `setup = 'redis-server --port 0 --unixsocket /tmp/own.sock --daemonize yes'\nverify = 'redis-cli -s /tmp/own.sock ping'`,
  );
  const { exitCode, stdout } = await p.agents('check');
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(/setup left redis-server running.*must\s+start\s+in\s+verify/s),
  ]);
});

test('a repository with git-crypt is readable for the agent and the trial, and stays encrypted on the branch', async () => {
  const verify = 'grep -q "plain more" secret.txt && [ -z "$(git status --porcelain)" ]';
  const p = createSuite({ settings: { gate_sandbox: 'required', verify }, tools: ['bwrap', 'git-crypt'] });
  p.git('crypt', 'init');
  p.commit({ '.gitattributes': 'secret.txt filter=git-crypt diff=git-crypt\n', 'secret.txt': 'plain' });
  await complete(p, { t: 'printf " more" >> secret.txt' });
  expect(p.git('cat-file', 'blob', 'agents/t:secret.txt')).toContain('GITCRYPT');
  await p.ok('merge', 't');
  expect(p.read('secret.txt')).toBe('plain more');
});

test('a setup that fetches submodules still works, and the trial has them in the sandbox', async () => {
  const p = createSuite({
    settings: {
      gate_sandbox: 'auto',
      setup: 'git -c protocol.file.allow=always submodule update --init',
      verify: 'cat lib/README.md',
    },
    tools: ['bwrap'],
  });
  p.git('clone', '--quiet', '.', '../lib');
  p.git('-c', 'protocol.file.allow=always', 'submodule', 'add', `${p.root}/lib`, 'lib');
  p.git('commit', '-qm', 'Add lib');
  await complete(p, { t: 'cp lib/README.md copy || exit' });
  expect((await reported(p)).t).toMatchObject({ group: 'ready', warnings: [] });
});
