import { createAnthropic } from '@ai-sdk/anthropic';
import { createGoogleGenerativeAI } from '@ai-sdk/google';
import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { type FinishReason, type LanguageModel, stepCountIs, streamText } from 'ai';
import { messageOf } from '../../state/errors.ts';
import type { ProviderEvent } from '../events.ts';
import { Json } from '../json.ts';
import { troubleFrom } from './failure.ts';
import { Fence, Forbidden } from './fence.ts';
import type { ApiOptions } from './options.ts';
import { fileTools } from './tools.ts';

/** A model that gets this many calls wrong in a row will not learn. */
const MOST_MALFORMED = 3;

const failure = (message: string): ProviderEvent => ({ type: 'trouble', message, final: true, kind: 'error' });

/** One conversation with a model API, as events. The last is `success` or a final `trouble`. */
export async function* converse(options: ApiOptions, briefing: string): AsyncGenerator<ProviderEvent> {
  const section = `[providers.${options.provider}]`;
  if (!options.model)
    return yield failure(`no model is named. Write ${options.provider}:<model>, or set model under ${section}.`);
  const { fullStream } = streamText({
    model: modelFor(options, options.model),
    prompt: briefing,
    tools: fileTools(new Fence(options), options.writes),
    stopWhen: stepCountIs(options.maxSteps),
    // Waiting is the scheduler's job, since another provider may be free.
    maxRetries: 0,
    onError() {},
    providerOptions: { anthropic: { cacheControl: { type: 'ephemeral' } } },
  });
  const tokens = { input: 0, cached: 0, output: 0 };
  let step = { text: '', calls: 0 };
  let malformed = 0;
  for await (const part of fullStream) {
    if (part.type === 'start-step') step = { text: '', calls: 0 };
    else if (part.type === 'text-delta') {
      step.text += part.text;
      yield { type: 'text', text: part.text, fragment: true };
    } else if (part.type === 'reasoning-delta' || part.type === 'tool-input-delta') yield { type: 'progress' };
    else if (part.type === 'tool-call') {
      step.calls++;
      malformed = part.invalid ? malformed + 1 : 0;
      yield { type: 'tool', name: part.toolName, detail: new Json(part.input).summary() };
      if (part.invalid) yield { type: 'refused', tool: `a malformed call to ${part.toolName}` };
      if (malformed >= MOST_MALFORMED)
        return yield failure(
          `${options.model} keeps making malformed tool calls. Choose a model that supports tools, under ${section}.`,
        );
    } else if (part.type === 'tool-result') yield { type: 'tool-result', text: String(part.output), failed: false };
    else if (part.type === 'tool-error') {
      yield { type: 'tool-result', text: messageOf(part.error), failed: true };
      if (part.error instanceof Forbidden) yield { type: 'refused', tool: part.toolName };
    } else if (part.type === 'error') {
      const trouble = troubleFrom(part.error, options);
      const isMute = /without a finish/.test(trouble.message) && !step.text && step.calls === 0 && tokens.output === 0;
      return yield isMute
        ? failure(`its server sent no stream of events. Check base_url under ${section}.`)
        : { type: 'trouble', ...trouble };
    } else if (part.type === 'finish-step') {
      const cached = part.usage.inputTokenDetails.cacheReadTokens ?? 0;
      tokens.input += (part.usage.inputTokens ?? 0) - cached;
      tokens.cached += cached;
      tokens.output += part.usage.outputTokens ?? 0;
      yield { type: 'tokens', tokens };
    } else if (part.type === 'finish') yield conclude(part.finishReason, step, options);
  }
}

function conclude(
  reason: FinishReason,
  step: { text: string; calls: number },
  { maxSteps, provider }: ApiOptions,
): ProviderEvent {
  if (reason === 'length')
    return { type: 'trouble', message: 'its answer was cut at the length limit', final: true, kind: 'context' };
  if (reason === 'content-filter') return failure("the vendor's content filter stopped it");
  if (reason === 'error')
    return failure(`the model failed, perhaps on a malformed tool call. Try another, under [providers.${provider}].`);
  if (reason === 'other')
    return { type: 'trouble', message: 'the stream ended before the answer did', final: true, kind: 'network' };
  if (step.calls > 0)
    return failure(`it used all ${maxSteps} steps. Split the task, or raise max_steps under [providers.${provider}].`);
  // Small models do this, and nothing has then been done.
  if (/^\s*(<tool_call>|```\w*)?\s*\{\s*"name":\s*"(list|search|read|write|edit)_files?"/.test(step.text))
    return failure(
      `it printed a tool call instead of making one. Choose a model that supports tools, under [providers.${provider}].`,
    );
  return { type: 'success', answer: step.text };
}

function modelFor({ api, url: baseURL, key, provider }: ApiOptions, model: string): LanguageModel {
  const apiKey = key && process.env[key];
  // Without a key these two would look for the vendor's own, or refuse to call a server that needs none.
  if (api === 'anthropic') return createAnthropic({ baseURL, apiKey: apiKey ?? 'none' })(model);
  if (api === 'google') return createGoogleGenerativeAI({ baseURL, apiKey: apiKey ?? 'none' })(model);
  return createOpenAICompatible({ name: provider, baseURL, apiKey, includeUsage: true })(model);
}
