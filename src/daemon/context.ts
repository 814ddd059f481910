import type { SchedulerInput } from '../schedule/input.ts';
import type { Writer } from '../workspace/context.ts';

/** What each step of the lock's holder works with. */
export interface Context extends Writer {
  schedulerInput(): SchedulerInput;
  /** Reads the settings again and, unless `quick`, the tasks. */
  refresh(options?: { quick?: boolean }): void;
  /** Asks for another pass, and for another look at that task's attempt. */
  wake(id?: string): void;
}
