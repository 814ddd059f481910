import { runWizard } from '../../chat/wizard.ts';
import { logins } from '../../library/logins.ts';
import { userSettingsFile } from '../../state/places.ts';
import type { Call } from '../call.ts';
import { printJson } from '../terminal.ts';

export async function wizard({ dir, flags }: Call): Promise<void> {
  if (flags.json) printJson({ file: userSettingsFile(), clis: await logins(dir) });
  else await runWizard(dir);
}
