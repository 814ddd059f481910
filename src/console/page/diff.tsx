import { useState } from 'preact/hooks';
import type { DiffFiles, FileDiff } from '../../views/live/diff-files.ts';
import { taskRoute } from './client.ts';
import { useLive } from './hooks.ts';
import { Card, DiffSize } from './parts.tsx';

/** Files past this many lines start closed, and cost nothing until they are opened. */
const OPEN_LINES = 1500;
const KINDS: Record<string, string> = { '+': 'plus', '-': 'minus', '@': 'hunk' };

export function Diff({ taskId }: { taskId: string }) {
  const { data, error } = useLive<DiffFiles>(taskRoute(taskId, '/diff'));
  let lines = 0;
  return (
    <Card title="Changes" count={data?.files.length}>
      {(error || data?.files.length === 0) && <p class="none">{error ?? 'No changes have been committed.'}</p>}
      {data?.files.map((file) => {
        lines += file.lines.length;
        return <File key={file.name} file={file} startsOpen={lines <= OPEN_LINES} />;
      })}
      {data?.cut && (
        <p class="none">
          This is the first megabyte. For all of it: <code>agents diff {taskId}</code>
        </p>
      )}
    </Card>
  );
}

function File({ file, startsOpen }: { file: FileDiff; startsOpen: boolean }) {
  const [open, setOpen] = useState(startsOpen);
  let next = 0;
  const numberOf = (line: string): number | undefined => {
    if (line.startsWith('@')) next = Number(line.match(/\+(\d+)/)?.[1]);
    return /^[ +]/.test(line) ? next++ : undefined;
  };
  return (
    <details class="file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <span>{file.name}</span> <DiffSize {...file} />
      </summary>
      {open && (
        <div class="lines">
          {file.lines.map((line, index) => (
            <div key={index} class={KINDS[line[0] ?? '']} data-number={numberOf(line)}>
              {line}
            </div>
          ))}
        </div>
      )}
    </details>
  );
}
