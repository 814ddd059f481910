import { keyFinder } from '../providers/keys.ts';
import { addressOf, type Hit, searchKnowledge } from '../providers/knowledge.ts';
import { messageOf } from '../state/errors.ts';
import { isScratch } from '../state/kinds.ts';
import type { Task } from '../state/task.ts';
import { MINUTE } from '../text/time.ts';
import type { Context } from './context.ts';

/** The last failure. While it is recent the server is not asked again, so that a slow one does not slow every task. */
let trouble: { settings: string; message: string; retryAt: number } | undefined;

/** What the knowledge base has on a task. Trouble with it never stops the work, and is a `warning` only when it is new. */
export async function referenceFor(context: Context, task: Task): Promise<{ hits: Hit[]; warning?: string }> {
  const { kb } = context.configuration.settings;
  if (!kb || !addressOf(kb) || isScratch(task) || task.kind === 'remote') return { hits: [] };
  const settings = JSON.stringify(kb);
  if (trouble?.settings === settings && Date.now() < trouble.retryAt) return { hits: [] };
  try {
    const hits = await searchKnowledge(kb, keyFinder(context.dir.project)(kb.api_key_env), task.query ?? task.prompt);
    trouble = undefined;
    return { hits };
  } catch (error) {
    const message = `${messageOf(error)} The work goes on without it.`;
    const isNew = trouble?.message !== message;
    trouble = { settings, message, retryAt: Date.now() + MINUTE };
    if (isNew) context.log(message, task.taskId);
    return { hits: [], warning: isNew ? message : undefined };
  }
}
