import type { Queue } from '../library/queue.ts';
import type { Directory } from '../state/directory.ts';

/** What a command is given: the state directory, its operands and its flags. */
export interface Call<Flags = object> {
  dir: Directory;
  /** The same directory, through the interface that the library exports. */
  queue: Queue;
  args: string[];
  flags: Flags & { json?: boolean };
  /** The flags that it takes. */
  known: string[];
}
