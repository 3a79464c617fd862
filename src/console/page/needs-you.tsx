import { structuredPatch } from "diff";
import type { VNode } from "preact";
import { useMemo, useState } from "preact/hooks";
import { type ErrorBody, errorBody } from "../../core/errors.ts";
import { InTeam, useLive, useRun } from "./live.ts";
import { Action, Badge, Dialog, Empty, Loaded, Problem, Section, Time } from "./parts.tsx";
import type { Card, FileChange, Results } from "./results.ts";

const MAX_SHOWN = 50;
/** Past this many changed lines, a file is shown as replaced. */
const MAX_EDITS = 1000;

const OFFER = { label: "Offered bot", approve: "Approve", decline: "Decline" };
const KINDS: Record<string, typeof OFFER> = {
  "message release": { label: "Held mail", approve: "Release", decline: "Refuse" },
  "message release-flood": { label: "Held mail", approve: "Release all", decline: "Refuse all" },
  "loop resume": { label: "Stopped loop", approve: "Let it go on", decline: "Keep it stopped" },
  "bot import": OFFER,
  "bot apply": OFFER,
};
const REQUEST = { ...OFFER, label: "Approval" };
const LINE_KINDS: Record<string, string> = { "+": "added", "-": "removed" };

function diffLines(before: string, after: string): string[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, maxEditLength: MAX_EDITS });
  if (patch) return patch.hunks.flatMap(({ newStart, lines }) => [`@ line ${newStart}`, ...lines]);
  return [...before.split("\n").map((line) => `-${line}`), ...after.split("\n").map((line) => `+${line}`)];
}

function FileDiff({ path, change, old_text, new_text }: FileChange): VNode {
  const lines = useMemo(() => diffLines(old_text ?? "", new_text ?? ""), [old_text, new_text]);
  return (
    <figure class="diff">
      <figcaption>
        <code>{path}</code> <Badge state={change} />
      </figcaption>
      <pre>
        {lines.map((line, index) => (
          <span key={index} class={LINE_KINDS[line.charAt(0)]}>
            {line}
          </span>
        ))}
      </pre>
    </figure>
  );
}

function BundleDiff({ bot }: { bot: string }): VNode {
  return (
    <Loaded live={useLive("bot diff", { bot })}>
      {({ folders }) =>
        [...Map.groupBy(folders, ({ files }) => JSON.stringify(files)).values()].map((alike) => (
          <div key={alike[0]?.folder} class="stack">
            <p class="muted">In {alike.map(({ folder }) => folder).join(" and ")}:</p>
            {alike[0]?.files.map((file) => (
              <FileDiff key={file.path} {...file} />
            ))}
          </div>
        ))
      }
    </Loaded>
  );
}

function Body({ id }: { id: string }): VNode {
  return <Loaded live={useLive("message show", { id })}>{({ body }) => <blockquote>{body}</blockquote>}</Loaded>;
}

/** A message is fetched only once the owner asks to read it. */
function Mail({ id, label }: { id: string; label: string }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{label}</summary>
      {isOpen && <Body id={id} />}
    </details>
  );
}

type Outcome = { text: string } | { error: ErrorBody };

function OpenCard({ card, onOutcome }: { card: Card; onOutcome(outcome: Outcome): void }): VNode {
  const run = useRun();
  const { card_id: id, operation, subject, handling } = card;
  const kind = KINDS[operation] ?? REQUEST;
  const [headline, ...details] = card.action.split("\n");
  // The card is gone by the time it has run, so its result, which may be an invite, or its failure is shown elsewhere.
  const approve = (): Promise<void> =>
    run("approve", { id }).then(
      ({ text }) => (operation === "message release" ? undefined : onOutcome({ text })),
      (error) => onOutcome({ error: errorBody(error) }),
    );
  return (
    <article class="panel stack">
      <p class="spread muted">
        <Badge state="waiting">{kind.label}</Badge>
        <span>
          {card.team} · <Time at={card.raised_at} />
        </span>
      </p>
      <h3>{headline}</h3>
      {details.length > 0 && <pre>{details.join("\n")}</pre>}
      {card.asked_by !== "brigade" && <p class="muted">Asked by {card.asked_by}.</p>}
      <InTeam.Provider value={card.team}>
        {handling && (
          <Mail id={handling.message_id} label={`It was handling mail from ${handling.from}: ${handling.summary}`} />
        )}
        {subject && (kind === OFFER ? <BundleDiff bot={subject} /> : <Mail id={subject} label="Read the message" />)}
      </InTeam.Provider>
      <div class="actions">
        <Action kind="primary" run={approve}>
          {kind.approve}
        </Action>
        <Action run={() => run("decline", { id })}>{kind.decline}</Action>
      </div>
    </article>
  );
}

export function NeedsYou({ cards, notices }: Results["cards"]): VNode {
  const run = useRun();
  const [outcomes, setOutcomes] = useState<Outcome[]>([]);
  const [outcome] = outcomes;
  return (
    <>
      {cards.length + notices.length === 0 && (
        <Empty title="Nothing needs you">
          Approvals, held mail, flags and stopped loops appear here. Meanwhile, see what your <a href="#team">team</a>{" "}
          is doing.
        </Empty>
      )}
      {cards.length > 0 && (
        <Section title={`${cards.length} waiting for your answer`}>
          {cards.slice(0, MAX_SHOWN).map((card) => (
            <OpenCard key={card.card_id} card={card} onOutcome={(next) => setOutcomes((all) => [...all, next])} />
          ))}
          {cards.length > MAX_SHOWN && <p class="muted">And {cards.length - MAX_SHOWN} more after these.</p>}
        </Section>
      )}
      {notices.length > 0 && (
        <Section title="Flags and notices" action={<Action run={() => run("notices clear")}>Clear all</Action>}>
          <ul class="rows">
            {notices.map(({ team, kind, text, at, count }) => (
              <li key={team + kind + text}>
                <Badge state={kind} />
                <span class="grow">
                  {text} {count > 1 && <span class="muted">({count} times)</span>}
                </span>
                <span class="muted">
                  {team} · <Time at={at} />
                </span>
              </li>
            ))}
          </ul>
        </Section>
      )}
      {outcome && (
        <Dialog
          key={outcome}
          title={"text" in outcome ? "Done" : "Not done"}
          onClose={() => setOutcomes((all) => all.slice(1))}
        >
          {"text" in outcome ? <pre>{outcome.text}</pre> : <Problem error={outcome.error} />}
        </Dialog>
      )}
    </>
  );
}
