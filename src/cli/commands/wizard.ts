import { userSettingsFile } from '../../state/places.ts';
import { print } from '../terminal.ts';

export function wizard(): void {
  print(`Everything works without settings. To change any, edit ${userSettingsFile()}.`);
}
