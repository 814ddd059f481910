// Anthropic's Messages API.
export const anthropic = {
  path: /\/v1\/messages$/,

  reply(step, { model, body, serial, usage }) {
    if (step.overloaded) return failure(529, 'overloaded_error', 'Overloaded');
    if (step.limitUntil) {
      const headers = allowance('rejected', { percentUsed: 100, resetAt: step.limitUntil });
      return { ...failure(429, 'rate_limit_error', 'This request would exceed your rate limit.'), headers };
    }
    const call = toolCall(step);
    const block = call ? { type: 'tool_use', id: `toolu_${serial}`, ...call } : { type: 'text', text: step.text };
    const message = {
      id: `msg_${serial}`,
      type: 'message',
      role: 'assistant',
      model,
      content: [block],
      stop_reason: call ? 'tool_use' : 'end_turn',
      usage: { input_tokens: usage.input, cache_read_input_tokens: usage.cached, output_tokens: usage.output },
    };
    const headers = step.quota && allowance('allowed', step.quota);
    return body.stream ? { headers, events: streamed(message) } : { headers, body: message };
  },
};

const failure = (status, type, message) => ({ status, body: { type: 'error', error: { type, message } } });

function toolCall({ tool, input, write, content, read, shell }) {
  if (write) return { name: 'Write', input: { file_path: write, content } };
  if (read) return { name: 'Read', input: { file_path: read } };
  if (shell) return { name: 'Bash', input: { command: shell } };
  return tool && { name: tool, input };
}

function streamed({ content: [block], stop_reason, ...message }) {
  const [opening, delta] =
    block.type === 'text'
      ? [{ text: '' }, { type: 'text_delta', text: block.text }]
      : [{ input: {} }, { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }];
  return [
    { type: 'message_start', message: { ...message, content: [], stop_reason: null } },
    { type: 'content_block_start', index: 0, content_block: { ...block, ...opening } },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason }, usage: { output_tokens: message.usage.output_tokens } },
    { type: 'message_stop' },
  ];
}

/** A subscription's five-hour window. */
function allowance(status, { percentUsed, resetAt }) {
  const reset = Math.floor(resetAt / 1000);
  const fields = {
    status,
    reset,
    'representative-claim': 'five_hour',
    'overage-status': 'rejected',
    '5h-status': status,
    '5h-reset': reset,
    '5h-utilization': percentUsed / 100,
  };
  return Object.fromEntries(
    Object.entries(fields).map(([key, value]) => [`anthropic-ratelimit-unified-${key}`, value]),
  );
}
