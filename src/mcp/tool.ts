// What the tools have in common.

import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { messageOf } from '../state/errors.ts';
import { DEFAULT_AGENT } from '../state/task.ts';

export const id = z.string().describe("The task's id, or its end.");
export const agent = z
  .string()
  .default(DEFAULT_AGENT)
  .describe("coder-agent, tdd-agent, docs-agent, reviewer-agent, or one of the project's own.");
export const priority = z.int().optional().describe('A higher one goes first. The default is 0.');

export const destructive = { annotations: { destructiveHint: true } };
export const readOnly = { annotations: { readOnlyHint: true } };
// Strict, so that a model that asks for a command or a provider is told that it has got none.
export const input = z.strictObject;

export async function reply(work: () => object | Promise<object>): Promise<CallToolResult> {
  try {
    return { content: [{ type: 'text', text: JSON.stringify(await work(), null, 2) }] };
  } catch (error) {
    return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
  }
}
