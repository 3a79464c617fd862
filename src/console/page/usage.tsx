import type { VNode } from "preact";
import { useLive } from "./live.ts";
import { Badge, Empty, Loaded, Section, Time } from "./parts.tsx";
import type { Results, Usage } from "./results.ts";

type History = Results["usage history"];
type Account = Usage["readings"][number];

const DAYS_SHOWN = 14;
const SHORTEST_SPAN_MS = 3_600_000;
const DAY_NAME = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric" });

const LEVELS: Record<string, string> = {
  ok: "Within your limits",
  warn: "Past the warn level: no new claims",
  cap: "At the cap: shared work is paused",
  unread: "Usage has not been read",
  unlimited: "No limits",
  unset: "No limit is set yet",
};

function Level({ name, at, kind }: { name: string; at: number; kind: string }): VNode {
  const y = `${100 - at}%`;
  return (
    <g class={kind}>
      <line x1="0" x2="100%" y1={y} y2={y} />
      <text x="100%" y={y} dx="-6" dy="-4" text-anchor="end">
        {name} {at}%
      </text>
    </g>
  );
}

interface ChartProps {
  account: Account;
  readings: History["readings"];
  limits: Usage["limits"];
}

/** Time runs from the first reading to the last reset. A figure holds until the next one is read. */
function Chart({ account: { account, windows, read_at }, readings, limits }: ChartProps): VNode {
  const now = Date.now();
  const start = Math.min(now - SHORTEST_SPAN_MS, ...readings.map(({ at }) => Date.parse(at)));
  const end = Math.max(now, ...windows.map(({ resets_at }) => Date.parse(resets_at)));
  const x = (at: number): number => (100 * (at - start)) / (end - start);
  const stepsOf = (name: string, latest: number): string => {
    const own = [...readings.filter(({ window }) => window === name), { at: read_at, used: latest }];
    const steps = own.map(
      ({ at, used }, index) => `${index ? "H" : "M"}${x(Date.parse(at))}${index ? "V" : " "}${100 - used}`,
    );
    return `${steps.join("")}H${x(now)}`;
  };
  return (
    <div>
      <svg class="chart" role="img" aria-label={`Usage of ${account} against the warn level and the cap`}>
        {limits && <Level name="cap" at={limits.overall} kind="bad" />}
        {limits && <Level name="warn" at={limits.warn_level} kind="warn" />}
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
          {windows.map(({ name, used }, index) => (
            <path key={name} class={`series-${index % 2}`} d={stepsOf(name, used)} />
          ))}
        </svg>
        {windows.map(({ name, used }, index) => (
          <circle key={name} class={`series-${index % 2}`} cx={`${x(now)}%`} cy={`${100 - used}%`} r="4" />
        ))}
      </svg>
      <p class="spread muted">
        <Time at={new Date(start).toISOString()} />
        <span>
          reset <Time at={new Date(end).toISOString()} />
        </span>
      </p>
    </div>
  );
}

function AccountPanel(props: ChartProps): VNode {
  const { account, machine, read_at, not_read, windows, bots } = props.account;
  const botCap = props.limits?.bot;
  return (
    <article class="panel stack">
      <header class="spread">
        <h3>{account}</h3>
        <span class="muted">
          read <Time at={read_at} />
          {machine && ` on ${machine}`}
        </span>
      </header>
      {windows.map(({ name, used, resets_at }, index) => (
        <p key={name}>
          <span class={`swatch series-${index % 2}`} /> <strong>{used}%</strong> of {name},{" "}
          <span class="muted">
            resets <Time at={resets_at} />
          </span>
        </p>
      ))}
      {bots !== null && (
        <p>
          <strong>{bots}%</strong> used by bots{botCap && <span class="muted">, against a cap of {botCap}%</span>}
        </p>
      )}
      {not_read ? <p class="muted">Not read: {not_read}.</p> : <Chart {...props} />}
    </article>
  );
}

function Wakes({ wakes }: Pick<History, "wakes">): VNode {
  if (wakes.length === 0)
    return <Empty title="No wakes yet">Write to an idle session, and its wake is counted here.</Empty>;
  const days = Array.from({ length: DAYS_SHOWN }, (_, index) => {
    const day = new Date();
    day.setDate(day.getDate() - (DAYS_SHOWN - 1 - index));
    const own = wakes.filter(({ at }) => new Date(at).toDateString() === day.toDateString());
    return { day, count: own.reduce((sum, { count }) => sum + count, 0) };
  });
  const most = Math.max(1, ...days.map(({ count }) => count));
  return (
    <ol class="panel bars">
      {days.map(({ day, count }) => (
        <li key={day.getDate()} aria-label={`${DAY_NAME.format(day)}: ${count}`}>
          {count || ""}
          <span class="bar" style={{ height: `${(5 * count) / most}rem` }} />
          <span class="muted">{day.getDate()}</span>
        </li>
      ))}
    </ol>
  );
}

export function UsageView(): VNode {
  const history = useLive("usage history");
  const past = history.data?.readings ?? [];
  return (
    <>
      <Loaded live={useLive("usage")}>
        {({ level, headroom, limits, readings }) => (
          <Section
            title="Accounts"
            action={<Badge state={level}>{LEVELS[level] + (headroom ? ` · ${headroom}% headroom` : "")}</Badge>}
          >
            {level === "unset" && (
              <p class="muted">
                Cap what shared work may use with <code>brigade limits set --overall 80</code>.
              </p>
            )}
            {readings.length === 0 && (
              <Empty title="No reading yet">
                If your harness gives none, enter one with{" "}
                <code>brigade usage record --overall PCT --resets-at TIME</code>.
              </Empty>
            )}
            <div class="tiles">
              {readings.map((each) => (
                <AccountPanel
                  key={`${each.account} ${each.machine} ${each.read_at}`}
                  account={each}
                  limits={limits}
                  readings={past.filter(({ account }) => account === each.account && !each.machine)}
                />
              ))}
            </div>
          </Section>
        )}
      </Loaded>
      <Section title="Wakes per day">
        <Loaded live={history}>{({ wakes }) => <Wakes wakes={wakes} />}</Loaded>
      </Section>
    </>
  );
}
