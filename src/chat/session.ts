import type { Directory } from '../state/directory.ts';

/** What lasts from one message to the next. */
export interface ChatSession {
  dir: Directory;
  context: string;
  /** The warnings given so far. Each turn may have a new daemon, which would repeat them. */
  warned: Set<string>;
  /** Lends the terminal to something that reads keys itself. */
  lend(use: () => Promise<void>): Promise<void>;
}
