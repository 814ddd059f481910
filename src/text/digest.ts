import { createHash } from 'node:crypto';

/** A short name that stands for a text. */
export const digestOf = (text: string, length: number): string =>
  createHash('sha256').update(text).digest('hex').slice(0, length);
