import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { useLive, useRun } from "./live.ts";
import { Badge, Empty, Form, Loaded, Opener, Time } from "./parts.tsx";
import type { Message } from "./results.ts";

const PAGE = 30;
const LONGEST_THREAD = 200;

interface Answering {
  to?: string;
  parent?: Message;
}

function Compose({ onSent, ...latest }: Answering & { onSent?(): void }): VNode {
  const run = useRun();
  // Mail that comes meanwhile must not change whom a half-written reply answers. A gateway sends it to that person.
  const [begun, setBegun] = useState<Answering>();
  const { to, parent } = begun ?? latest;
  const send = async (fields: object): Promise<void> => {
    await run("send", { ...fields, replyTo: parent?.message_id });
    setBegun(undefined);
    onSent?.();
  };
  return (
    <Form
      submit={parent ? "Reply as yourself" : "Send as yourself"}
      run={send}
      onInput={() => setBegun({ to, parent })}
    >
      <div class="pair">
        <label>
          To{" "}
          <input name="address" required defaultValue={to} placeholder="bob, bob/reviewer or all" autocomplete="off" />
        </label>
        <label>
          Summary <input name="summary" required defaultValue={parent?.summary} autocomplete="off" />
        </label>
      </div>
      <label>
        Message <textarea name="body" required rows={3} />
      </label>
    </Form>
  );
}

function Letter({ from, sender, to, sent_at, state, reason, recipients = {}, summary, body }: Message): VNode {
  return (
    <article class="panel stack">
      <p class="spread">
        <span>
          <strong>{from}</strong> <span class="muted">{`${sender} → ${to}`}</span>
        </span>
        <span class="muted">
          <Time at={sent_at} /> <Badge state={state} />
        </span>
      </p>
      {reason && (
        <p class="muted">
          It was {state}: {reason}.
        </p>
      )}
      <h2 class="summary">{summary}</h2>
      <p class="prose">{body}</p>
      {Object.entries(recipients).map(([handle, state]) => (
        <p key={handle} class="muted">
          {handle} <Badge state={state} />
        </p>
      ))}
    </article>
  );
}

/** An answer is for the session that wrote, and not for whichever now takes that member's mail. */
function sessionOf({ from, sender, from_session_id }: Message): string {
  return sender === "outside" ? from_session_id : `${from.split("/")[0]}/${from_session_id}`;
}

function Thread({ id, me }: { id: string; me: string }): VNode {
  return (
    <Loaded live={useLive("log", { thread: id, limit: LONGEST_THREAD })}>
      {({ messages, more }) => {
        const answerable = messages.filter(({ sender }) => sender !== "brigade");
        const theirs = answerable.findLast(({ from, sender }) => from !== me || sender === "agent");
        const parent = theirs ?? answerable.at(-1);
        return (
          <section class="thread" aria-label="Thread">
            {more && <p class="muted">These are the latest {LONGEST_THREAD} messages of the thread.</p>}
            {messages.map((message) => (
              <Letter key={message.message_id} {...message} />
            ))}
            {parent && (
              <div class="panel">
                <Compose to={theirs ? sessionOf(theirs) : parent.to} parent={parent} />
              </div>
            )}
          </section>
        );
      }}
    </Loaded>
  );
}

/** The latest message of each thread, newest first. */
function latestOfThreads(messages: Message[]): Message[] {
  const threads = Map.groupBy(messages.toReversed(), ({ thread_id }) => thread_id);
  return [...threads.values()].flatMap(([latest]) => latest ?? []);
}

export function Conversations({ me }: { me: string }): VNode {
  const [search, setSearch] = useState("");
  const [pages, setPages] = useState<string[]>([]);
  const [chosen, setChosen] = useState<Message>();
  const live = useLive("log", { search: search.trim() || undefined, before: pages.at(-1), limit: PAGE });
  const threads = latestOfThreads(live.data?.messages ?? []);
  // The first thread to be shown stays open, so that new mail cannot take away a reply that is being written.
  if (!chosen && threads[0]) setChosen(threads[0]);
  const searchFor = (words: string): void => {
    setSearch(words);
    setPages([]);
  };
  return (
    <>
      <div class="spread">
        <input
          type="search"
          class="grow"
          aria-label="Search messages"
          placeholder="Search messages"
          onInput={(event) => searchFor(event.currentTarget.value)}
        />
        <Opener label="New message" title="New message" kind="primary">
          {(close) => <Compose onSent={close} />}
        </Opener>
      </div>
      <Loaded live={live}>
        {({ messages, more, searched_back_to: searchedBackTo }) => (
          <div class="split">
            <section aria-label="Threads">
              {threads.length === 0 && search && !searchedBackTo && (
                <Empty title="No message has these words">Try fewer, or parts of words.</Empty>
              )}
              {threads.length === 0 && !search && (
                <Empty title="No messages yet">
                  Write the first with New message, or ask an agent to write to a teammate.
                </Empty>
              )}
              <ul class="rows choices">
                {threads.map((latest) => (
                  <li key={latest.thread_id}>
                    <button
                      type="button"
                      aria-current={latest.thread_id === chosen?.thread_id}
                      onClick={() => setChosen(latest)}
                    >
                      <span class="spread muted">
                        {`${latest.from} → ${latest.to}`} <Time at={latest.sent_at} />
                      </span>
                      <span class="spread">
                        <strong class="grow clipped">{latest.summary}</strong> <Badge state={latest.state} />
                      </span>
                    </button>
                  </li>
                ))}
              </ul>
              {searchedBackTo && !more && (
                <p class="muted">Words this short are looked for in part of the mail at a time.</p>
              )}
              <div class="actions">
                {pages.length > 0 && (
                  <button type="button" onClick={() => setPages(pages.slice(0, -1))}>
                    Newer
                  </button>
                )}
                {more && (
                  <button type="button" onClick={() => setPages([...pages, messages[0]?.message_id ?? ""])}>
                    Older
                  </button>
                )}
                {searchedBackTo && !more && (
                  <button type="button" onClick={() => setPages([...pages, searchedBackTo])}>
                    Search older mail
                  </button>
                )}
              </div>
            </section>
            {chosen && <Thread key={chosen.thread_id} id={chosen.message_id} me={me} />}
          </div>
        )}
      </Loaded>
    </>
  );
}
