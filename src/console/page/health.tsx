import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { useAttempt, useLive, useRun } from "./live.ts";
import { Badge, Loaded, Problem, Section, Sentence } from "./parts.tsx";
import { PasskeySection } from "./passkey.tsx";
import type { Results } from "./results.ts";

const WORST_FIRST = ["failed", "warning", "note", "ok"];

function Link(sync: Results["sync status"]): VNode {
  const facts = {
    Address: sync.relay,
    Link: <Badge state={sync.link} />,
    "Round trip": sync.last_round_trip ? `${sync.last_round_trip.milliseconds} ms` : "none yet",
    Outbox: sync.outbox.waiting || "empty",
    "Log position": sync.log_position,
    "Waiting for a key": sync.waiting_for_keys || "nothing",
  };
  return (
    <>
      <dl class="panel facts">
        {Object.entries(facts).map(([name, value]) => (
          <div key={name}>
            <dt class="muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <Problem error={sync.problem} />
      <Problem error={sync.pages?.problem} />
      {sync.alarms.map((message) => (
        <Problem key={message} error={{ message, hint: "" }} />
      ))}
    </>
  );
}

/** It reads the whole store, so it runs when asked and not at each change. */
function Doctor(): VNode {
  const run = useRun();
  const [report, setReport] = useState<Results["daemon doctor"]>();
  const { start, isBusy, error } = useAttempt();
  const examine = (): void => start(() => run("daemon doctor").then(setReport));
  useEffect(examine, []);
  const checks = report?.checks.toSorted((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const again = (
    <button type="button" aria-disabled={isBusy} onClick={examine}>
      {isBusy ? "Checking…" : "Check again"}
    </button>
  );
  return (
    <Section title="Doctor" action={again}>
      <Problem error={error} />
      <ul class="rows">
        {checks?.map(({ status, subject, text, fix }) => (
          <li key={subject + text}>
            <strong class="who">{subject}</strong>
            <span class="grow">
              <Sentence text={text} />
              {fix && (
                <p class="muted">
                  Fix: <Sentence text={fix} />
                </p>
              )}
            </span>
            <Badge state={status} />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function Health(): VNode {
  return (
    <>
      <Section title="Sync">
        <Loaded live={useLive("sync status")}>{(sync) => <Link {...sync} />}</Loaded>
      </Section>
      <PasskeySection />
      <Doctor />
    </>
  );
}
