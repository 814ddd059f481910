import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { LogEntry, LogPage } from '../../views/live/log-page.ts';
import { request, taskRoute } from './client.ts';
import { onChanges } from './hooks.ts';

/** More than this would make the page slow, so the oldest is let go. */
const HELD_BYTES = 256 * 1024;

/** Follows the end of a log, until the reader pages back. */
export function Log({ taskId, attempt, stream }: { taskId: string; attempt: number; stream: string }) {
  const [pages, setPages] = useState<LogPage[]>();
  const [position, setPosition] = useState('');
  const box = useRef<HTMLDivElement>(null);
  const atEnd = useRef(true);
  useEffect(() => {
    const read = (where: string): Promise<LogPage> =>
      request(taskRoute(taskId, `/log?attempt=${attempt}&stream=${stream}&${where}`));
    let held: LogPage[] = [];
    let wanted = true;
    atEnd.current = !position.startsWith('after');
    if (!atEnd.current) box.current?.scrollTo({ top: 0 });
    const stop = onChanges(async () => {
      const last = held.at(-1);
      if (last && position) return;
      const next = await read(last ? `after=${last.to}` : position);
      // It has grown by more than a page, or has been replaced.
      const isApart =
        last && (next.from !== last.to || (next.to < next.size && next.size - next.from > HELD_BYTES / 2));
      if (last && !isApart && next.to === next.from) return;
      held = isApart ? [await read('')] : [...held, next].filter(({ from }) => next.to - from <= HELD_BYTES);
      if (wanted) setPages(held);
    }, taskId);
    return () => {
      wanted = false;
      stop();
    };
  }, [taskId, attempt, stream, position]);
  useLayoutEffect(() => {
    if (pages && atEnd.current) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [pages]);

  const [from, last] = [pages?.[0]?.from ?? 0, pages?.at(-1)];
  const entries = joined(pages?.flatMap((page) => page.entries) ?? []);
  const go = (label: string, where: string, disabled: boolean) => (
    <button type="button" class="quiet" disabled={disabled} onClick={() => setPosition(where)}>
      {label}
    </button>
  );
  return (
    <>
      <div
        class="log"
        role="log"
        aria-live="off"
        aria-label="Output"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        ref={box}
        onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
          atEnd.current = scrollHeight - scrollTop - clientHeight < 40;
        }}
      >
        {entries.map(({ kind, text }, index) => (
          <div key={index} class={kind}>
            {text}
          </div>
        ))}
        {pages && entries.length === 0 && <div class="aside">Nothing on {stream}.</div>}
      </div>
      {last && (from > 0 || position) && (
        <footer class="pages">
          {go('Start', 'after=0', from === 0)}
          {go('Earlier', `before=${from}`, from === 0)}
          <span class="meta">
            {megabytes(from)} to {megabytes(last.to)} of {megabytes(last.size)} MB
          </span>
          {go('Later', `after=${last.to}`, !position || last.to >= last.size)}
          {go('Follow the end', '', !position)}
        </footer>
      )}
    </>
  );
}

const megabytes = (bytes: number): string => (bytes / 2 ** 20).toFixed(1);

/** Text arrives in fragments. */
function joined(entries: readonly LogEntry[]): LogEntry[] {
  const result: LogEntry[] = [];
  for (const entry of entries) {
    const last = result.at(-1);
    if (last?.kind === 'text' && entry.kind === 'text') last.text += entry.text;
    else result.push({ ...entry });
  }
  return result;
}
