// A list is UTF-8 or, as PowerShell and Notepad write it, UTF-16 with a byte-order mark.

import { errorIn } from '../state/errors.ts';

const MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

const encodingOf = (bytes: Buffer): string => MARKS[bytes.toString('hex', 0, 2)] ?? 'utf-8';

/** It keeps the mark and the ends of lines, so that `encodeLike` gives the same bytes back. */
export function decodeList(bytes: Buffer, file: string): string {
  try {
    const text = new TextDecoder(encodingOf(bytes), { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!text.includes('\0')) return text;
  } catch {
    // It is reported below.
  }
  throw errorIn(file, 'not UTF-8 text. Save it as UTF-8.');
}

export function encodeLike(original: Buffer, text: string): Buffer {
  const encoding = encodingOf(original);
  const bytes = Buffer.from(text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}

/** The text as every reader takes it. Its lines keep their numbers. */
export const textOf = (bytes: Buffer, file: string): string =>
  decodeList(bytes, file)
    .replace(/^\ufeff+/gm, '')
    .replace(/\r\n?/g, '\n');
