import { APICallError } from 'ai';
import { errorCode } from '../../state/errors.ts';
import { SECOND } from '../../text/time.ts';
import type { Kind, Trouble } from '../events.ts';
import { Json } from '../json.ts';
import type { ApiOptions } from './options.ts';

/** A failed call, with what the user can do about it. */
export function troubleFrom(error: unknown, options: ApiOptions): Trouble {
  const section = `[providers.${options.provider}]`;
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  if (APICallError.isInstance(error) && status !== undefined && status >= 300) {
    // Google gives the wait, and OpenAI the code that tells billing from a rate limit, only in the body.
    const said = `HTTP ${status}: ${error.message}`;
    const body = Json.parse(error.responseBody?.trim() ?? '')?.get('error');
    const delay = body
      ?.list('details')
      .map((detail) => detail.text('retryDelay'))
      .find(Boolean);
    const message = [said, body?.text('code') && `(${body.text('code')})`, delay && `Retry in ${delay}.`]
      .filter(Boolean)
      .join(' ');
    const trouble = { message, final: true, resetAt: retryAfter(error.responseHeaders?.['retry-after']) };
    const key = options.key ? `Check the key in ${options.key}.` : `Name its key with api_key_env under ${section}.`;
    if (status === 401) return { ...trouble, kind: 'auth', message: `${key} ${message}` };
    if (status === 404) {
      const fix =
        options.api === 'ollama' ? `Run: ollama pull ${options.model}.` : `Check model and base_url under ${section}.`;
      return { ...trouble, kind: 'model', message: `${fix} ${message}` };
    }
    if (status >= 500) return { ...trouble, kind: 'overloaded' };
    const fix =
      status === 403 ? ` ${key}` : /support\w* tools/i.test(message) ? ` Choose one that does, under ${section}.` : '';
    return { ...trouble, message: message + fix, otherwise: LIKELY[status] };
  }
  if (APICallError.isInstance(error) && status === undefined) {
    const fix = `${options.api === 'ollama' ? 'Start it with `ollama serve`, or check' : 'Check'} base_url under ${section}.`;
    return {
      message: `cannot reach ${new URL(options.url).origin} (${errorCode(error.cause) ?? error.message}). ${fix}`,
      final: true,
      kind: 'network',
    };
  }
  // An error inside a stream is the server's own JSON. Anything else is a stream that broke.
  const message = error instanceof Error ? error.message : typeof error === 'string' ? error : JSON.stringify(error);
  if (APICallError.isInstance(error)) return { message: `the stream broke: ${message}`, final: true, kind: 'network' };
  return { message, final: true };
}

const LIKELY: Record<number, Kind> = { 402: 'billing', 403: 'auth', 408: 'network', 413: 'context', 429: 'rate_limit' };

/** The header holds seconds, or a date. */
function retryAfter(header = ''): number | undefined {
  const time = /^[\d.]+$/.test(header) ? Date.now() + Number(header) * SECOND : Date.parse(header);
  return Number.isNaN(time) ? undefined : time;
}
