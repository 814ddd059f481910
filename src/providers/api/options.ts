import type { Endpoint } from './services.ts';

/** What the daemon tells an API attempt, as its one argument. The briefing is on stdin, and the key in its environment. */
export interface ApiOptions extends Endpoint {
  provider: string;
  maxSteps: number;
  writes: boolean;
  /** The folders that its tools may use. */
  roots: string[];
  stateDirectory: string;
}
