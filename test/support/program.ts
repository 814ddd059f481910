import path from 'node:path';
import { execa } from 'execa';
import { PACKAGE } from './project.ts';

/** Runs a user's program that imports the built library. In it, `print` gives the test a value; `mark` and `pause` are as in a script. */
export function runProgram(p, source) {
  const prelude = `
    import fs from 'node:fs';
    import { open } from ${JSON.stringify(path.join(PACKAGE, 'dist/index.mjs'))};
    const print = (value) => console.log(JSON.stringify(value));
    const signals = process.env.TEST_ROOT + '/signals/';
    const mark = (name, text = 'x') => fs.appendFileSync(signals + name, text + '\\n');
    const pause = async (name) => { while (!fs.existsSync(signals + name + '.go')) await new Promise((r) => setTimeout(r, 20)); };`;
  return execa(process.execPath, ['--input-type=module', '-e', prelude + source], {
    cwd: p.path,
    env: p.env,
    extendEnv: false,
    reject: false,
  });
}

export async function printedBy(program) {
  const { failed, stdout, stderr } = await program;
  if (failed) throw new Error(stderr);
  return stdout.split('\n').map((line) => JSON.parse(line));
}
