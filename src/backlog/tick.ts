import { decodeList, encodeLike, textOf } from './encoding.ts';
import { finderIn } from './identity.ts';
import { done } from './item.ts';
import { readMarkdown } from './markdown.ts';

const UNTICKED = /\[\s{0,3}[-~/]?\s{0,3}\]/;

/** `was-ticked` is a box that needed nothing, and `lost` an item that is gone or reworded, or has no box now. */
export type Tick = 'ticked' | 'was-ticked' | 'lost';

/** Ticks the box of the item that each key stands for. Every other byte stays as it was. */
export function tickBoxes(bytes: Buffer, file: string, keys: readonly string[]): { bytes: Buffer; results: Tick[] } {
  const find = finderIn(readMarkdown(textOf(bytes, file), file).items);
  // Lines and their ends, by turns.
  const pieces = decodeList(bytes, file).split(/(\r\n?|\n)/);
  const results = keys.map((key): Tick => {
    const item = find(key);
    if (item?.box === undefined) return 'lost';
    const line = pieces[item.box * 2] ?? '';
    const { index, 0: box = '' } = line.match(UNTICKED) ?? {};
    if (index === undefined || line.slice(0, index).includes(']')) return 'was-ticked';
    pieces[item.box * 2] = `${line.slice(0, index)}[x]${line.slice(index + box.length)}`;
    // So that the next of two identical items is the other one.
    item.leftOut = done('ticked');
    return 'ticked';
  });
  return { bytes: encodeLike(bytes, pieces.join('')), results };
}
