import { loadSettings } from '../config/settings.ts';
import { keyFinder } from '../providers/keys.ts';
import { addressOf, type Hit, searchKnowledge } from '../providers/knowledge.ts';
import type { Directory } from '../state/directory.ts';
import { InputError } from '../state/errors.ts';
import { userSettingsFile } from '../state/user-folders.ts';

export async function search(dir: Directory, query: string): Promise<Hit[]> {
  const { kb } = loadSettings(dir).settings;
  if (!kb || !addressOf(kb))
    throw new InputError(
      `No knowledge base is set. In ${userSettingsFile()}:\n  [kb]\n  url = "http://localhost:3838"`,
    );
  return searchKnowledge(kb, keyFinder(dir.project)(kb.api_key_env), query);
}
