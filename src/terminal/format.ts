import { clock } from '../text/time.ts';
import type { ProviderStatus } from '../views/providers.ts';

export function stateText({ state, until, model }: ProviderStatus): string {
  return `${model ? `${model} ` : ''}${state}${until ? ` until ${clock(until)}` : ''}`;
}

export const quotaText = ({ quota }: ProviderStatus): string =>
  quota ? `${Math.round(quota.percentLeft)}% until ${clock(quota.resetAt)}` : 'unknown';

/** Joins the parts that are there. */
export const dotted = (...parts: (string | false | null | undefined)[]): string => parts.filter(Boolean).join(' · ');

/** The end of an id that nightq made, which every command takes for the whole. */
export const shortId = (id: string): string => id.replace(/^task_\d{8}T\d{6}Z_/, '');
