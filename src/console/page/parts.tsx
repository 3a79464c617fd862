import type { ComponentChildren, VNode } from "preact";
import { useEffect, useId, useRef, useState } from "preact/hooks";
import { SECOND } from "../../core/time.ts";
import { type Live, useAttempt } from "./live.ts";

interface Parent {
  children?: ComponentChildren;
}

const TONES = {
  good: ["online", "live", "up", "ok", "shown", "answered", "done", "enrolled"],
  busy: ["active", "busy", "working", "delivered", "keeper"],
  warn: ["held", "queued", "waiting", "warn", "warning", "blocked", "connecting", "invited", "flag", "unread"],
  bad: ["refused", "expired", "revoked", "down", "failed", "cap"],
};

export function Badge({ state, children }: Parent & { state: string }): VNode {
  const word = state.toLowerCase();
  const [tone = ""] = Object.entries(TONES).find(([, words]) => words.includes(word)) ?? [];
  return <span class={`badge ${tone}`}>{children ?? word}</span>;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { hour: "numeric", minute: "2-digit" });
const DATED = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
});

export function Time({ at }: { at: string }): VNode {
  const date = new Date(at);
  const isToday = date.toDateString() === new Date().toDateString();
  return (
    <time dateTime={at} title={at}>
      {(isToday ? CLOCK : DATED).format(date)}
    </time>
  );
}

export function Section({ title, action, children }: Parent & { title: string; action?: ComponentChildren }): VNode {
  return (
    <section>
      <header class="spread">
        <h2>{title}</h2>
        {action}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, children }: Parent & { title: string }): VNode {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
    </div>
  );
}

/** One of Brigade's own sentences, with its `commands` set as code. */
export function Sentence({ text }: { text: string }): VNode {
  return <>{text.split("`").map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>;
}

export function Problem({ error }: { error?: { message: string; hint: string } | null }): VNode | null {
  if (!error) return null;
  return (
    <p class="problem" role="alert">
      <Sentence text={`${error.message} ${error.hint}`} />
    </p>
  );
}

/** `seconds` is how long the team's link has been down, if it is. */
export function Age({ seconds }: { seconds?: number | null }): VNode | null {
  if (typeof seconds !== "number") return null;
  return (
    <p role="status">
      <Badge state="down">The link is down</Badge> This is as of{" "}
      <Time at={new Date(Date.now() - seconds * SECOND).toISOString()} />. See <a href="#health">Health</a>.
    </p>
  );
}

/** Nothing is drawn while it loads, which is too short a time for a spinner. */
export function Loaded<Data>({ live, children }: { live: Live<Data>; children(data: Data): ComponentChildren }): VNode {
  if (live.data === undefined) return <Problem error={live.error} />;
  return <>{children(live.data)}</>;
}

export function Action({ run, kind, children }: Parent & { run(): unknown; kind?: "primary" | "danger" }): VNode {
  const { start, isBusy, error } = useAttempt();
  return (
    <>
      <button type="button" class={kind} aria-disabled={isBusy} onClick={() => start(run)}>
        {children}
      </button>
      <Problem error={error} />
    </>
  );
}

export function Dialog({ title, onClose, children }: Parent & { title: string; onClose(): void }): VNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={onClose}>
      <h2 id={heading}>{title}</h2>
      {children}
      <button type="button" class="quiet close" aria-label="Close" onClick={() => dialog.current?.close()}>
        ✕
      </button>
    </dialog>
  );
}

interface OpenerProps {
  label: string;
  title: string;
  kind?: "primary" | "quiet";
  children(close: () => void): ComponentChildren;
}

/** A button that opens a dialog. */
export function Opener({ label, title, kind, children }: OpenerProps): VNode {
  const [isOpen, setOpen] = useState(false);
  const button = useRef<HTMLButtonElement>(null);
  const close = (): void => {
    setOpen(false);
    setTimeout(() => button.current?.focus());
  };
  return (
    <>
      <button ref={button} type="button" class={kind} onClick={() => setOpen(true)}>
        {label}
      </button>
      {isOpen && (
        <Dialog title={title} onClose={close}>
          {children(close)}
        </Dialog>
      )}
    </>
  );
}

interface FormProps extends Parent {
  submit: string;
  run(fields: Record<string, string>): Promise<unknown>;
  onInput?(): void;
}

/** What was typed stays until it has been taken. */
export function Form({ submit, run, onInput, children }: FormProps): VNode {
  const { start, isBusy, error } = useAttempt();
  return (
    <form
      onInput={onInput}
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        const fields = Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value)]));
        start(() => run(fields).then(() => form.reset()));
      }}
    >
      {children}
      <div class="actions">
        <button type="submit" class="primary" aria-disabled={isBusy}>
          {submit}
        </button>
        <Problem error={error} />
      </div>
    </form>
  );
}

export function Secret({ text }: { text: string }): VNode {
  const [isCopied, setCopied] = useState(false);
  return (
    <>
      <pre class="secret">{text}</pre>
      <div class="actions">
        <Action run={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}>
          {isCopied ? "Copied" : "Copy"}
        </Action>
      </div>
    </>
  );
}
