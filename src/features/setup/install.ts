import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { geminiHome } from '../../providers/adapters/gemini.ts';
import type { Directory } from '../../state/directory.ts';
import { Refusal } from '../../state/errors.ts';
import { listFolder, readText, writeAtomic } from '../../state/files.ts';
import { configHome, packageFile } from '../../state/user-folders.ts';
import { digestOf } from '../../text/digest.ts';
import { shellWord } from '../../text/plain.ts';

const GEMINI_RULE = `[[rule]]
toolName = "run_shell_command"
commandPrefix = ["agents start", "agents run", "agents status", "agents type"]
decision = "allow"
priority = 100
`;

/** Installs the custom commands for the user, since Gemini finds a project's only from its top folder. The rule is the user's to add. */
export function setupGemini(): { files: string[]; kept: string[]; policyFile: string; rule: string } {
  const source = packageFile('commands', 'agents');
  const folder = path.join(geminiHome(), 'commands', 'agents');
  fs.mkdirSync(folder, { recursive: true });
  const kept: string[] = [];
  const files = listFolder(source).map((name) => {
    const file = path.join(folder, name);
    const text = readText(path.join(source, name)) ?? '';
    if ((readText(file) ?? text) !== text) {
      const backup = `${file}.${Date.now()}.bak`;
      fs.copyFileSync(file, backup);
      kept.push(backup);
    }
    writeAtomic(file, text);
    return file;
  });
  return { files, kept, policyFile: path.join(geminiHome(), 'policies', 'agents.toml'), rule: GEMINI_RULE };
}

interface Service {
  name: string;
  argv: string[];
  /** A service manager starts with almost no environment. No key is ever written here. */
  env: [string, string][];
}

/** Writes a user unit for this project's daemon. `enable` is the commands that start it. */
export function setupService(dir: Directory, platform = process.platform): { file: string; enable: string[] } {
  const hash = digestOf(dir.root, 8);
  const service: Service = {
    name: `nightq-${path.basename(dir.project).replace(/[^\w-]+/g, '-')}-${hash}`,
    argv: [process.execPath, packageFile('dist', 'cli.js'), 'daemon', '--dir', dir.root],
    env: ['PATH', 'XDG_CONFIG_HOME', 'XDG_STATE_HOME', 'LANG'].flatMap((name): Service['env'] =>
      process.env[name] ? [[name, process.env[name]]] : [],
    ),
  };
  if (/\p{Cc}/u.test(dir.root))
    throw new Refusal("A service file cannot hold the control character in this project's path. Rename the folder.");
  const isMac = platform === 'darwin';
  const file = isMac
    ? path.join(os.homedir(), 'Library', 'LaunchAgents', `${service.name}.plist`)
    : path.join(configHome(), 'systemd', 'user', `${service.name}.service`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  writeAtomic(file, isMac ? launchdAgent(service) : systemdUnit(service));
  dir.create();
  const enable = isMac
    ? [`launchctl bootstrap gui/$(id -u) ${shellWord(file)}`]
    : [
        'systemctl --user daemon-reload',
        `systemctl --user enable --now ${service.name}`,
        'loginctl enable-linger   # keeps it running after you log out',
      ];
  return { file, enable };
}

function systemdUnit({ name, argv, env }: Service): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, '\\$&').replaceAll('%', '%%')}"`;
  return `[Unit]
Description=${name}
StartLimitIntervalSec=0

[Service]
ExecStart=${argv.map((word) => quote(word).replaceAll('$', '$$$$')).join(' ')}
${env.map(([variable, value]) => `Environment=${quote(`${variable}=${value}`)}`).join('\n')}
# After a crash, but not after "agents stop".
Restart=on-failure
RestartSec=5
# Attempts outlive the daemon, and the next one adopts them.
KillMode=process
OOMPolicy=continue

[Install]
WantedBy=default.target
`;
}

function launchdAgent({ name, argv, env }: Service): string {
  const string = (text: string): string => `<string>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(name)}
  <key>ProgramArguments</key><array>${argv.map(string).join('')}</array>
  <key>EnvironmentVariables</key><dict>${env.map(([variable, value]) => `<key>${variable}</key>${string(value)}`).join('')}</dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>AbandonProcessGroup</key><true/>
</dict>
</plist>
`;
}
