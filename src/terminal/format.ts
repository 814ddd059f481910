import type { ProviderStatus } from '../library/providers.ts';
import type { Tokens } from '../state/task.ts';
import { clock } from '../text/time.ts';

export function tokensText({ input, cached, output }: Tokens): string | undefined {
  if (input + cached + output === 0) return undefined;
  const short = (n: number): string =>
    n < 1000 ? String(n) : n < 1e6 ? `${(n / 1e3).toFixed(1)}k` : `${(n / 1e6).toFixed(1)}M`;
  return `${short(input)} tokens in${cached > 0 ? ` (+${short(cached)} cached)` : ''}, ${short(output)} out`;
}

export function stateText({ state, until, model }: ProviderStatus): string {
  return `${model ? `${model} ` : ''}${state}${until ? ` until ${clock(until)}` : ''}`;
}

export const quotaText = ({ quota }: ProviderStatus): string =>
  quota ? `${Math.round(quota.percentLeft)}% until ${clock(quota.resetAt)}` : 'unknown';

/** Joins the parts that are there. */
export const dotted = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(' · ');
