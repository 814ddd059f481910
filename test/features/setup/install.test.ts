import { expect, test, vi } from 'vitest';
import { setupService } from '../../../src/features/setup/install.ts';
import { Directory } from '../../../src/state/directory.ts';
import { CLI, createProject } from '../../support/project.ts';

function unit(platform) {
  const p = createProject({ name: 'R&D 100% $x' });
  vi.stubEnv('HOME', p.home);
  vi.stubEnv('OPENAI_API_KEY', 'invented-key');
  const { file } = setupService(new Directory(p.file('agents')), platform);
  expect(p.read(file)).not.toContain('invented-key');
  return { p, file: file.replace(p.home, '~'), text: p.read(file) };
}

test('the systemd unit restarts a crashed daemon, and its stop leaves attempts running', () => {
  const { p, file, text } = unit('linux');
  expect(file).toMatch(/^~\/\.config\/systemd\/user\/nightq-[\w-]+\.service$/);
  expect(text.split('\n')).toEqual(
    expect.arrayContaining([
      `ExecStart="${process.execPath}" "${CLI}" "daemon" "--dir" "${p.root}/R&D 100%% $$x/agents"`,
      'Restart=on-failure',
      'KillMode=process',
    ]),
  );
});

test('so does the launchd agent', () => {
  const { p, file, text } = unit('darwin');
  expect(file).toMatch(/^~\/Library\/LaunchAgents\/nightq-[\w-]+\.plist$/);
  expect(text).toContain(
    `<string>daemon</string><string>--dir</string><string>${p.root}/R&amp;D 100% $x/agents</string>`,
  );
  expect(text).toContain('<key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>');
  expect(text).toContain('<key>AbandonProcessGroup</key><true/>');
});
