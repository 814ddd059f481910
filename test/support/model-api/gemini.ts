// Google's generateContent API.
export const gemini = {
  path: /:(streamG|g)enerateContent$/,

  reply(step, { pathname, model, usage }) {
    if (step.overloaded) return failure(503, 'UNAVAILABLE', 'The model is overloaded. Please try again later.');
    if (step.limitUntil) return exhausted(Math.round((step.limitUntil - Date.now()) / 1000));
    const functionCall = toolCall(step);
    const parts = [functionCall ? { functionCall } : { text: step.text }];
    const input = usage.input + usage.cached;
    const answer = {
      modelVersion: model,
      candidates: [{ index: 0, content: { role: 'model', parts }, finishReason: 'STOP' }],
      usageMetadata: {
        promptTokenCount: input,
        cachedContentTokenCount: usage.cached,
        candidatesTokenCount: usage.output,
        totalTokenCount: input + usage.output,
      },
    };
    return pathname.includes(':stream') ? { events: [answer] } : { body: answer };
  },
};

const failure = (code, status, message, details) => ({
  status: code,
  body: { error: { code, status, message, details } },
});

function exhausted(seconds) {
  const wait = `${Math.floor(seconds / 3600)}h${Math.floor(seconds / 60) % 60}m${seconds % 60}s`;
  const detail = (type, fields) => ({ '@type': `type.googleapis.com/google.rpc.${type}`, ...fields });
  const message = `You have exhausted your capacity on this model. Your quota will reset after ${wait}.`;
  return failure(429, 'RESOURCE_EXHAUSTED', message, [
    detail('ErrorInfo', { reason: 'QUOTA_EXHAUSTED', domain: 'cloudcode-pa.googleapis.com' }),
    detail('RetryInfo', { retryDelay: `${seconds}s` }),
  ]);
}

function toolCall({ tool, input, write, content, read, shell }) {
  if (write) return { name: 'write_file', args: { file_path: write, content } };
  if (read) return { name: 'read_file', args: { file_path: read } };
  if (shell) return { name: 'run_shell_command', args: { command: shell } };
  return tool && { name: tool, args: input };
}
