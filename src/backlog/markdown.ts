import type { List } from './item.ts';
import { isKiro, readKiro } from './kiro.ts';
import { outlineOf } from './outline.ts';
import { readPlain } from './plain.ts';
import { isRalphPlan, readRalphPlan } from './ralph-plan.ts';
import { isSpecKit, readSpecKit } from './spec-kit.ts';

/** A list in any of the formats that are one Markdown file. */
export function readMarkdown(text: string, file: string): List {
  const outline = outlineOf(text, file);
  if (isSpecKit(outline)) return readSpecKit(outline);
  if (isKiro(outline, file)) return readKiro(outline, file);
  return isRalphPlan(outline, file) ? readRalphPlan(outline) : readPlain(outline);
}
