// What nightq needs of a code host. Each is reached through its own CLI and login.

import { Refusal } from '../state/errors.ts';

/** Where a project's issues and pull requests are, and where its branches go. The two differ for a fork. */
export interface Remotes {
  /** The git remote that branches are pushed to. */
  push: string;
  /** The git remote of the repository that takes the pull requests. */
  target: string;
}

export interface Issue {
  number: number;
  url: string;
  open: boolean;
  title: string;
  body: string;
  author: string;
  /** Only those of people with write access, oldest first. */
  comments: { author: string; body: string }[];
}

export interface PullRequest {
  number: number;
  url: string;
  state: 'open' | 'merged' | 'closed';
  draft: boolean;
  title: string;
  body: string;
  /** The branch that it is to be merged into. */
  base: string;
  /** The commit at its tip. */
  head: string;
  /** The commit that took it into its base, once it is merged. */
  mergeCommit?: string;
}

/** GitHub refuses a body of more characters than this. */
export const LONGEST_BODY = 65_536;

export interface Proposal {
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

/** A request for changes by someone with write access, with its comments on lines, or a check that failed on the tip. */
export interface Feedback {
  /** The same on every reading. */
  id: string;
  type: 'review' | 'check';
  /** The reviewer, or the check's name. */
  from: string;
  text: string;
}

export interface Forge {
  readonly remotes: Remotes;
  /** The files that may hold the repository's template for pull requests, in the order in which the host looks. */
  readonly templates: readonly string[];
  defaultBranch(): Promise<string>;
  issue(number: number): Promise<Issue>;
  /** The open ones, oldest first. */
  issues(label: string): Promise<Issue[]>;
  /** The latest one for a branch of the push remote, in any state. */
  findPullRequest(branch: string): Promise<PullRequest | undefined>;
  pullRequest(number: number): Promise<PullRequest>;
  /** If the branch has an open one already, that is given. */
  openPullRequest(branch: string, proposal: Proposal): Promise<PullRequest>;
  updatePullRequest(current: PullRequest, change: Partial<Proposal>): Promise<PullRequest>;
  feedback(pullRequest: PullRequest): Promise<Feedback[]>;
}

/** Its message says what to do. `down` and `rate-limit` pass by themselves. */
export class HostError extends Refusal {
  readonly kind: 'missing' | 'login' | 'down' | 'rate-limit' | 'refused';
  /** When a rate limit ends, in milliseconds since 1970, if the host says. */
  readonly retryAt?: number;

  constructor(kind: HostError['kind'], message: string, retryAt?: number) {
    super(message);
    this.kind = kind;
    this.retryAt = retryAt;
  }
}
