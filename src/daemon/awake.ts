import { execa } from 'execa';
import { which } from '../process/which.ts';

const INHIBITORS = [
  ['caffeinate', '-i', '-s'],
  ['systemd-inhibit', '--what=idle:sleep', '--who=nightq', '--why=Tasks are waiting or running'],
];

/** Keeps the machine from sleeping, where it has a program for that. */
export class Awake {
  #release?: () => void;

  set(wanted: boolean): void {
    if (wanted) this.#release ??= inhibit();
    else {
      this.#release?.();
      this.#release = undefined;
    }
  }
}

function inhibit(): () => void {
  const [program, ...args] = INHIBITORS.find(([name = '']) => which(name)) ?? [];
  if (!program) return () => {};
  // It lasts as long as `cat`, which ends with its input, and so with the daemon however that dies.
  const child = execa(program, [...args, 'cat'], {
    reject: false,
    cleanup: false,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  return () => {
    child.stdin?.end();
    child.kill();
  };
}
