// Buttons and forms that change something, and the toast that says how it went.

import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { messageOf } from '../../state/errors.ts';
import { request } from './client.ts';
import { Message } from './parts.tsx';

interface Notice {
  text: string;
  failed?: boolean;
}

let show: (notice: Notice) => void = () => {};

export const toast = (text: string, failed = false): void => show({ text, failed });

export function Toast() {
  const [notice, setNotice] = useState<Notice>();
  show = setNotice;
  useEffect(() => {
    const timer = notice && !notice.failed ? setTimeout(() => setNotice(undefined), 8000) : undefined;
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div role="status" class="toasts">
      {notice && (
        <div class={`toast ${notice.failed ? 'bad' : ''}`}>
          <p>
            <Message text={notice.text} />
          </p>
          <button type="button" class="quiet" onClick={() => setNotice(undefined)}>
            Dismiss
          </button>
        </div>
      )}
    </div>
  );
}

export async function perform(path: string, body: object, done: string): Promise<void> {
  const { remarks = [] } = await request<{ remarks?: string[] }>(path, body);
  toast([done, ...remarks].join(' '));
}

export function Action(props: { path: string; done: string; class?: string; label?: string; children: string }) {
  const [busy, setBusy] = useState(false);
  const act = async (): Promise<void> => {
    if (busy) return;
    setBusy(true);
    await perform(props.path, {}, props.done).catch((error: unknown) => toast(messageOf(error), true));
    setBusy(false);
  };
  return (
    <button type="button" class={props.class} aria-label={props.label} aria-busy={busy} onClick={act}>
      {props.children}
    </button>
  );
}

interface FormProps {
  title: string;
  verb: string;
  submit(field: (name: string) => string | undefined): Promise<void>;
  onClose(): void;
  children: ComponentChildren;
}

/** A refusal leaves it open, with what was typed. */
export function FormDialog({ title, verb, submit, onClose, children }: FormProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const [state, setState] = useState<{ busy?: boolean; error?: string }>({});
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const send = (form: HTMLFormElement): void => {
    if (state.busy) return;
    const data = new FormData(form);
    setState({ busy: true });
    submit((name) => String(data.get(name) ?? '').trim() || undefined).then(
      () => dialog.current?.close(),
      (error: unknown) => setState({ error: messageOf(error) }),
    );
  };
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send(event.currentTarget);
        }}
        onKeyDown={(event) => {
          if (event.key === 'Enter' && (event.ctrlKey || event.metaKey)) event.currentTarget.requestSubmit();
        }}
      >
        <h2>{title}</h2>
        {children}
        {state.error && (
          <p class="banner bad" role="alert">
            <span>
              <Message text={state.error} />
            </span>
          </p>
        )}
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            Close
          </button>
          <button type="submit" class="primary" aria-busy={state.busy}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}
