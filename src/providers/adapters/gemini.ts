import os from 'node:os';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { which } from '../../process/which.ts';
import { MB, readTail } from '../../state/files.ts';
import type { Adapter, Job } from '../adapter.ts';
import type { ProviderEvent } from '../events.ts';
import type { Json } from '../json.ts';
import { foldersDownTo } from './instruction-files.ts';

export const geminiHome = (env = process.env): string => path.join(env.GEMINI_CLI_HOME || os.homedir(), '.gemini');

export const gemini: Adapter = {
  keys: ['GEMINI_API_KEY', 'GOOGLE_API_KEY'],
  paidKey: 'GEMINI_API_KEY',
  withholdsKey: false,
  login: 'gemini, then /auth',
  lostConversation: /Error resuming session/i,
  resumeArgs: (id) => ['--resume', id],

  invoke(job) {
    const full = job.access === 'full-host-unattended';
    const shell = full || (job.access === 'sandboxed-auto' && job.sandboxed);
    const mode = shell ? 'yolo' : job.access === 'read-only' ? 'default' : 'auto_edit';
    const args = ['--output-format', 'stream-json', '--approval-mode', mode, '--skip-trust'];
    if (job.model) args.push(`--model=${job.model}`);
    if (job.resume) args.push('--resume', job.resume);
    for (const folder of job.extraDirs) args.push('--include-directories', folder);
    // Installed extensions would mix their personas into ours. --policy replaces the user's policies, so name those too.
    args.push('-e', 'none', '--policy', path.join(geminiHome(job.env), 'policies'), '--policy', job.policyFile);
    args.push('-p', 'Carry out the task above.');
    return {
      args,
      // Settings are read before --skip-trust takes effect, so "false" keeps out the project's hooks and MCP servers
      // even where the user trusts it. GEMINI.md is read afterwards.
      env: {
        GEMINI_CLI_TRUST_WORKSPACE: String(full),
        ...(!full && shutOut(job)),
        ...(!full && !shell && { GEMINI_SANDBOX: 'false' }),
      },
      stdin: job.briefing.replace(/(?<!\\)@(?=\S)/g, '\\@'),
      policy: stringify({ rule: [{ toolName: denied(job, shell), decision: 'deny', priority: 900 }] }),
    };
  },

  guidance: () => ['In this briefing, a backslash before an at sign was added in transit. It is not part of the text.'],

  async missingSandbox(env) {
    // Its sandbox pulls a container image, so it is used only when the user has chosen one.
    const chosen = env.GEMINI_SANDBOX;
    if (chosen && !['true', 'false'].includes(chosen) && which(chosen, env.PATH)) return undefined;
    return 'set env = { GEMINI_SANDBOX = "docker" } (or "podman", or "sandbox-exec" on macOS) under [providers.gemini]';
  },

  event(json) {
    switch (json.text('type')) {
      case 'init':
        return [{ type: 'session', id: json.text('session_id') ?? '', model: json.text('model') }];
      case 'message':
        // The prompt is echoed too.
        return json.text('role') === 'assistant'
          ? [{ type: 'text', text: json.text('content') ?? '', fragment: true }]
          : [];
      case 'tool_use':
        return [{ type: 'tool', name: json.text('tool_name') ?? 'tool', detail: json.get('parameters').summary() }];
      case 'tool_result':
        return toolResult(json);
      case 'error': {
        const message = json.text('message') ?? '';
        // It goes on to report success after it has given up on a loop.
        if (/loop detected/i.test(message)) return [{ type: 'trouble', message, final: true, kind: 'error' }];
        return json.text('severity') === 'warning' ? [] : [{ type: 'trouble', message, final: false }];
      }
      case 'result':
        return result(json);
      default:
        return [];
    }
  },

  stderr(text) {
    if (text.startsWith('Error executing tool')) return [];
    // Stdout is silent while it retries. The lines that follow a notice carry the rest of its message.
    return [
      {
        type: 'line',
        text,
        alert: /^(Attempt \d+ failed|\* Quota exceeded|Please retry in|Suggested retry)/.test(text),
      },
    ];
  },
};

function denied({ access, network }: Job, shell: boolean): string[] {
  // A headless run approves its own plan, and leaves plan mode with every tool.
  const tools = ['enter_plan_mode', 'exit_plan_mode'];
  if (!shell) tools.push('run_shell_command', 'invoke_agent');
  if (access === 'read-only') tools.push('write_file', 'replace');
  if (access !== 'full-host-unattended' && !network) tools.push('web_fetch');
  return tools;
}

/** Gemini takes unset variables from a checkout's .env, which could send the user's key to another server. */
function shutOut(job: Job): Record<string, string> {
  const files = foldersDownTo(job).flatMap((folder) => ['.env', '.gemini/.env'].map((name) => path.join(folder, name)));
  const names = files.flatMap(
    (file) =>
      readTail(file, MB).match(
        /\b(GOOGLE_\w+_URL|CODE_ASSIST_ENDPOINT|\w+_PROXY|NODE_OPTIONS|GEMINI_SANDBOX\w*)\b/gi,
      ) ?? [],
  );
  return Object.fromEntries(names.map((name) => [name, job.env[name] ?? '']));
}

function toolResult(json: Json): ProviderEvent[] {
  const text = json.text('output') ?? json.text('error.message') ?? '';
  const events: ProviderEvent[] = [{ type: 'tool-result', text, failed: json.text('status') === 'error' }];
  if (/tool_not_registered|policy_violation/.test(json.text('error.type') ?? '')) {
    events.push({ type: 'refused', tool: json.text('tool_id')?.split('__')[0] ?? 'a tool' });
  }
  return events;
}

function result(json: Json): ProviderEvent[] {
  const used = (key: string): number => json.number(`stats.${key}`) ?? 0;
  // Thinking shows only in the total.
  const output = Math.max(used('output_tokens'), used('total_tokens') - used('input_tokens'));
  const tokens: ProviderEvent = {
    type: 'tokens',
    tokens: { input: used('input_tokens') - used('cached'), cached: used('cached'), output },
  };
  if (json.text('status') !== 'success') {
    // This advice follows every 429, whatever its cause.
    const [message = '', advice] = (json.text('error.message') ?? '').split(
      '\nPlease wait and try again later. To increase',
    );
    return [tokens, { type: 'trouble', message, final: true, otherwise: advice ? 'rate_limit' : undefined }];
  }
  // It reports success for a prompt that it judged too large to send.
  if (
    json.number('stats.total_tokens') === 0 &&
    json.entries('stats.models').length === 0 &&
    json.number('stats.tool_calls') === 0
  ) {
    return [
      tokens,
      { type: 'trouble', message: 'the prompt was too large to send', final: false, kind: 'context' },
      { type: 'success' },
    ];
  }
  return [tokens, { type: 'success' }];
}
