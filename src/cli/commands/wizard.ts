import { runWizard } from '../../chat/wizard.ts';
import { logins } from '../../features/setup/logins.ts';
import { userSettingsFile } from '../../state/user-folders.ts';
import { printJson } from '../../terminal/print.ts';
import type { Call } from '../call.ts';

export async function wizard({ dir, flags }: Call): Promise<void> {
  if (flags.json) printJson({ file: userSettingsFile(), clis: await logins(dir) });
  else await runWizard(dir);
}
