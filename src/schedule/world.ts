import type { Rated } from '../providers/skills.ts';
import type { Entry } from '../state/chain.ts';
import type { Skill, Task } from '../state/task.ts';

/** How a task is to be run, once its flags, its agent and the settings are put together. */
export interface Rules {
  chain: Entry[];
  /** Absent when the task is not reviewed. */
  reviewChain?: Entry[];
  /** Absent when the chain is taken in order. */
  rankBy?: Skill | 'judgement';
  readOnly: boolean;
  setup?: string;
  verify?: string;
  repairs: number;
  reviewWait: number;
}

export interface ProviderState extends Rated {
  /** Why it cannot run at all. */
  missing?: string;

  /** The model in its settings. */
  model?: string;
  maxParallel?: number;
  /** The percentage of its quota that is kept for the user. */
  reserve?: number;
}

/** Everything that scheduling depends on. */
export interface World {
  now: number;
  /** The tasks that are not over, oldest first. */
  tasks: readonly Task[];
  /** Any task. `unreadable` is one whose file has a problem. */
  find(id: string): Task | 'unreadable' | undefined;
  /** `unreadable` when the file of any of them has a problem. */
  stepsOf(id: string): Task[] | 'unreadable';
  /** Text says why the task cannot be run as it is written. */
  rules(task: Task): Rules | string;
  providers: ReadonlyMap<string, ProviderState>;
  /** Tasks that are being launched, and so count as running. */
  launching: ReadonlyMap<string, { provider?: string; host?: string } | undefined>;
  /** The workers that can take jobs. `unsettled` while the daemon has yet to hear of them, or cannot. */
  cluster?: {
    hosts: { name: string; slots: number; providers: ReadonlyMap<string, ProviderState> }[];
    unsettled: boolean;
  };
  parallel: number;
  only?: readonly string[];
  until?: number;
  /** The only tasks that may be launched. Absent when the queue is open. */
  serving?: ReadonlySet<string>;
  /** Tasks that someone is waiting at the terminal for. `until` and `reserve` do not hold these back. */
  foreground: ReadonlySet<string>;
}
