import { runWorker } from '../../library/worker.ts';
import { iso } from '../../text/time.ts';
import type { Call } from '../call.ts';
import { tell } from '../terminal.ts';

export function worker({ dir, flags }: Call<{ name?: string; slots?: string }>): Promise<void> {
  const stopping = new AbortController();
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.once(signal, () => stopping.abort());
  return runWorker(dir, {
    ...flags,
    signal: stopping.signal,
    onLog: (message) => tell(`${iso(Date.now())} ${message}`),
  });
}
