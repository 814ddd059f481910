import fs from 'node:fs';
import path from 'node:path';
import { createAtomic } from './files.ts';

export const FOLDERS = ['tasks', 'requests', 'plans', 'logs', 'workspace', 'contexts', 'run'] as const;
export type Folder = (typeof FOLDERS)[number];

export const SETTINGS_FILE = 'config.toml';

export const IGNORE_ALL = '# Run-time state of nightq.\n*\n';

/** Every path in a state directory. They come from a task's id, never from a field in its file. */
export class Directory {
  readonly root: string;
  /** The user's project: the folder that holds the state directory. */
  readonly project: string;

  constructor(root: string) {
    this.root = root;
    const parent = path.dirname(root);
    this.project = path.basename(parent) === '.gemini' ? path.dirname(parent) : parent;
  }

  get settingsFile(): string {
    return path.join(this.root, SETTINGS_FILE);
  }

  get daemonLog(): string {
    return this.path('logs', 'daemon.log');
  }

  path(folder: Folder, name = ''): string {
    return path.join(this.root, folder, name);
  }

  taskFile(id: string, kind: 'json' | 'done' | 'cancel' | 'retry' = 'json'): string {
    return `${this.root}/tasks/${id}.${kind}`;
  }

  planFile(id: string): string {
    return this.path('plans', `${id}_plan.md`);
  }

  pipelineFile(id: string): string {
    return this.path('plans', `${id}_pipeline.md`);
  }

  /** Attempts count from 1. `stdin` is the briefing as one vendor needs it wrapped; `policy.toml` is Gemini's. */
  attemptFile(
    id: string,
    attempt: number,
    kind: 'log' | 'err' | 'prompt' | 'stdin' | 'policy.toml' | 'order' | 'result',
  ): string {
    return this.path('logs', `${id}.${attempt}.${kind}`);
  }

  outputFiles(id: string, attempt: number): Record<'stdout' | 'stderr', string> {
    return { stdout: this.attemptFile(id, attempt, 'log'), stderr: this.attemptFile(id, attempt, 'err') };
  }

  relative(file: string): string {
    return path.relative(this.project, file);
  }

  /** The record of a merge that is moving the user's checkout, and its supervisor's sentinel and stderr. `last` is the record of the latest. */
  landingFile(kind: 'json' | 'done' | 'err' | 'last' = 'json'): string {
    return this.path('run', `landing.${kind}`);
  }

  exists(): boolean {
    return fs.existsSync(this.root);
  }

  /** Each run-time folder ignores itself, so using nightq never changes `git status`. */
  create(): void {
    for (const folder of FOLDERS) {
      const ignore = this.path(folder, '.gitignore');
      if (fs.existsSync(ignore)) continue;
      fs.mkdirSync(this.path(folder), { recursive: true });
      createAtomic(ignore, IGNORE_ALL);
    }
  }
}
