import { test } from 'vitest';
import { BROKEN, createSuite } from '../support/suite.ts';
import { openTerminal } from './terminal.ts';

test.each([
  [{}, /They pass\.\n\[exit 0\]/],
  [{ 'src/calc.sh': BROKEN }, /verify fails on main before any agent.*\[exit 0\]/s],
])('on a terminal, run stays for the trial of the base', async (files, shown) => {
  await openTerminal(createSuite({ files }), 'agents run').shows(shown);
});
