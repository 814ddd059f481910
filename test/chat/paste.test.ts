import { expect, test } from 'vitest';
import { Pastes } from '../../src/chat/paste.ts';

test('a paste is whole wherever the terminal splits it, and the keys around it are kept', () => {
  const sent = 'see \x1b[200~a $& [x]\r\tb\x1b[201~\r';
  for (let at = 0; at <= sent.length; at++) {
    const pastes = new Pastes();
    const keys = pastes.keysIn(sent.slice(0, at)) + pastes.keysIn(sent.slice(at));
    expect(keys).toMatch(/^see [^\r\n\t]+\r$/);
    expect(pastes.expand(keys)).toBe('see a $& [x]\n\tb\r');
  }
});

test('typed keys pass through as they are', () => {
  for (const keys of ['hello\r', '\x1b[A', '\x03', '/se\t']) expect(new Pastes().keysIn(keys)).toBe(keys);
});
