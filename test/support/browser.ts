import { chromium } from 'playwright-core';
import { which } from '../../src/process/which.ts';

/** These keep it from making connections of its own. */
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchChromium() {
  const executablePath = process.env.CHROMIUM || which('chromium') || which('chromium-browser');
  if (!executablePath) throw new Error('These tests need Chromium. Put it on PATH, or name it in CHROMIUM.');
  return chromium.launch({ executablePath, args: FLAGS });
}
