import type { Dialect } from '../adapter.ts';

/** Google's Antigravity CLI, from public reports of its output. */
export const agy: Dialect = {
  exitsZeroOnFaults: true,

  event(json) {
    // A stream's last event holds what `--output-format json` prints alone.
    const result = json.text('result.status') ? json.get('result') : json;
    const status = result.text('status')?.toUpperCase();
    if (!status || !['result', undefined].includes(json.text('event'))) return [{ type: 'progress' }];
    if (status === 'SUCCESS' || status === 'OK') return [{ type: 'success', answer: result.text('response') ?? '' }];
    const message = result.text('error') ?? result.text('error.message') ?? result.text('message') ?? '';
    return [{ type: 'trouble', message, final: true }];
  },
};
