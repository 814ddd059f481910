import type { Dialect } from '../adapter.ts';

export const grok: Dialect = {
  event(json) {
    switch (json.text('type')) {
      case 'text':
        return [{ type: 'text', text: json.text('data') ?? '', fragment: true }];
      case 'error':
        return [{ type: 'trouble', message: json.text('message') ?? '', final: true }];
      case 'end':
        return [{ type: 'session', id: json.text('sessionId') ?? '' }, { type: 'success' }];
      case undefined:
        // `--output-format json` prints one object.
        return json.text('stopReason') ? [{ type: 'success', answer: json.text('text') }] : [];
      default:
        return [];
    }
  },
};
