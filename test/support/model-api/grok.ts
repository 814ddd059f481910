// Grok speaks Chat Completions to a custom model. It has a server of its own, since it asks for each conversation's
// title in the format that Codex uses, which would take a step of Codex's script.
import { chat } from './chat.ts';
import { startModelApi, USAGE } from './server.ts';

/** Returns `{ url, model }`, where `model` is scripted like any other endpoint. */
export async function startGrokApi() {
  const api = await startModelApi();
  const { requests } = api.chat;
  const answer = (scripted) => async (request) => {
    const step = inGroksTerms(typeof scripted === 'function' ? await scripted(request) : scripted);
    const reply = step.status ? step : chat.reply(step, { ...request, serial: requests.length, usage: USAGE });
    // Grok rejects a stream without this.
    const usage = reply.events?.at(-1).usage;
    if (usage) usage.total_tokens = usage.prompt_tokens + usage.completion_tokens;
    return { status: 200, ...reply };
  };
  return { url: api.url, model: { requests, script: (...steps) => api.chat.script(...steps.map(answer)) } };
}

function inGroksTerms(step) {
  const { write, content, read, shell, limitUntil } = step;
  if (write) return { tool: 'write', input: { file_path: write, content } };
  if (read) return { tool: 'read_file', input: { target_file: read } };
  if (shell) return { tool: 'run_terminal_command', input: { command: shell, description: 'Run a command' } };
  // Grok words this itself, with no reset time.
  if (limitUntil) return { status: 429, body: { code: 'subscription:free-usage-exhausted', error: 'Used up.' } };
  return step;
}
