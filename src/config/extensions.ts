import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { errorIn } from '../state/errors.ts';
import { ifPresent, isInside, listFolder, readText } from '../state/files.ts';
import { listOf, validate } from '../state/validate.ts';

const manifestSchema = z.lazy(() =>
  z.object({
    name: z.optional(z.string()),
    description: z._default(z.string(), 'A Gemini CLI extension of this project.'),
    contextFileName: z._default(listOf(z.string()), ['GEMINI.md']),
    excludeTools: z._default(z.array(z.string()), []),
  }),
);

/** Gemini CLI accepts both a tool's name and its class name. */
const WRITING_TOOL = /^(write_file|replace|edit|WriteFile(Tool)?|EditTool)$/i;

export interface Persona {
  name: string;
  description: string;
  instructions: string;
  readOnly: boolean;
}

/** The personas in a project's `.gemini/extensions/`. An extension with no text is not one. */
export function readExtensions(project: string): Persona[] {
  const root = path.join(project, '.gemini', 'extensions');
  return listFolder(root).flatMap((folderName) => {
    const folder = path.join(root, folderName);
    const manifest = readManifest(path.join(folder, 'gemini-extension.json'));
    if (!manifest) return [];
    const instructions = manifest.contextFileName
      .map((name) => readContext(project, path.resolve(folder, name)))
      .join('\n')
      .trim();
    if (!instructions) return [];
    const name = (manifest.name ?? folderName).toLowerCase();
    const readOnly = manifest.excludeTools.some((tool) => WRITING_TOOL.test(tool));
    return [{ name, description: manifest.description, instructions, readOnly }];
  });
}

function readManifest(file: string): z.output<typeof manifestSchema> | undefined {
  const text = readText(file);
  try {
    return text === undefined ? undefined : validate(manifestSchema, JSON.parse(text), () => file);
  } catch (error) {
    throw error instanceof SyntaxError ? errorIn(file, `not valid JSON (${error.message}). Mend or remove it.`) : error;
  }
}

/** A cloned repository must not be able to send one of the user's other files to a model. */
function readContext(project: string, file: string): string {
  const real = ifPresent(() => fs.realpathSync(file));
  if (real && !isInside(project, real))
    throw errorIn(file, `it is outside the project. Keep a persona's text in its extension.`);
  return (real && readText(real)) ?? '';
}
