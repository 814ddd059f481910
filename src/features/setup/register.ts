import { execa } from 'execa';
import { which } from '../../process/which.ts';
import { Refusal } from '../../state/errors.ts';
import { packageFile } from '../../state/user-folders.ts';
import { oneLine, shellWord } from '../../text/plain.ts';
import { MINUTE } from '../../text/time.ts';

/** Claude's default is the one project. Codex has only the user's settings. */
const SCOPE = { claude: ['--scope', 'user'], codex: [] };

/** Has a vendor's CLI add our MCP server to its own settings, in place of an earlier entry. Returns the command that it ran. */
export async function registerServer(vendor: keyof typeof SCOPE): Promise<string> {
  const server = [process.execPath, packageFile('dist', 'cli.js'), 'mcp', '--as', vendor];
  const add = ['mcp', 'add', ...SCOPE[vendor], 'nightq', '--', ...server];
  const command = [vendor, ...add].map(shellWord).join(' ');
  if (!which(vendor)) throw new Refusal(`${vendor} is not on PATH. Install it, then run this again.`);
  const run = execa({ reject: false, stdin: 'ignore', all: true, timeout: MINUTE });
  let result = await run(vendor, add);
  if (result.failed && /already exists/.test(result.all)) {
    await run(vendor, ['mcp', 'remove', ...SCOPE[vendor], 'nightq']);
    result = await run(vendor, add);
  }
  if (result.failed)
    throw new Refusal(`${vendor} did not add the server: ${oneLine(result.all, 400)}\nTry it by hand: ${command}`);
  return command;
}
