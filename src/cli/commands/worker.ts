import { runWorker } from '../../features/worker.ts';
import { tell } from '../../terminal/print.ts';
import { iso } from '../../text/time.ts';
import type { Call } from '../call.ts';
import { interruption } from '../interrupt.ts';

export function worker({ dir, flags }: Call<{ name?: string; slots?: string }>): Promise<void> {
  return runWorker(dir, {
    ...flags,
    signal: interruption(),
    onLog: (message) => tell(`${iso(Date.now())} ${message}`),
  });
}
