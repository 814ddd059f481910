import { spawnSync } from 'node:child_process';
import type { Changed } from '../../operations/change.ts';
import { edit, editable } from '../../operations/edit.ts';
import type { Directory } from '../../state/directory.ts';
import { InputError, Refusal } from '../../state/errors.ts';
import { readText, removeFile, statOf, writeAtomic } from '../../state/files.ts';
import { tell } from '../../terminal/print.ts';
import { editsIn, formOf } from './form.ts';

/** Gives nothing if the user changed nothing. What they typed stays in a file until it has been applied. */
export async function editInEditor(dir: Directory, typed: string): Promise<Changed | undefined> {
  const task = await editable(dir, typed);
  const id = task.taskId;
  const editor = process.env.VISUAL || process.env.EDITOR || (process.stdin.isTTY && 'vi');
  if (!editor) throw new InputError(`Set $EDITOR, or say what to change, as in: agents edit ${id} --priority 5`);

  dir.create();
  const file = dir.path('run', `edit-${id}.md`);
  const form = formOf(task);
  if (statOf(file)) tell('Going on from the text that was kept. To begin afresh, empty it and edit again.');
  else writeAtomic(file, form);
  let text: string | undefined;
  try {
    const failure = runEditor(editor, file);
    text = readText(file) ?? '';
    if (failure) throw new Refusal(`The editor (${editor}) ${failure}, so the task is unchanged.`);
    const edits = text.trim() ? editsIn(text, task, dir.relative(file)) : {};
    const changed = Object.keys(edits).length > 0 ? await edit(dir, id, edits) : undefined;
    removeFile(file);
    return changed;
  } catch (error) {
    if (text === form) removeFile(file);
    else if (error instanceof Error)
      error.message += `\nYour text is kept in ${dir.relative(file)}. To go on from it: agents edit ${id}`;
    throw error;
  }
}

/** As in git, the setting is a shell command, so that it may have arguments. Returns how it failed, if it did. */
function runEditor(editor: string, file: string): string | undefined {
  // Ctrl-C is the editor's to deal with.
  const ignore = (): void => {};
  process.on('SIGINT', ignore);
  const { status, signal, error } = spawnSync('/bin/sh', ['-c', `${editor} "$@"`, editor, file], { stdio: 'inherit' });
  process.off('SIGINT', ignore);
  if (error) throw error;
  return status === 0 ? undefined : signal ? `was ended by ${signal}` : `exited with status ${status}`;
}
