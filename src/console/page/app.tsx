import type { VNode } from "preact";
import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { Board } from "./board.tsx";
import { Conversations } from "./conversations.tsx";
import { Health } from "./health.tsx";
import { InTeam, useLive } from "./live.ts";
import { NeedsYou } from "./needs-you.tsx";
import { Loaded } from "./parts.tsx";
import { Confirmation } from "./passkey.tsx";
import { TokenPrompt } from "./prompt.tsx";
import { TeamView } from "./team.tsx";
import { UsageView } from "./usage.tsx";

const TITLES = {
  "needs-you": "Needs you",
  team: "Team",
  conversations: "Conversations",
  board: "Board",
  usage: "Usage",
  health: "Health",
};
type View = keyof typeof TITLES;
const VIEWS = Object.keys(TITLES) as View[];

function viewInAddress(): View {
  return VIEWS.find((view) => location.hash === `#${view}`) ?? "needs-you";
}

/** The keys 1 to 6 go to a view, unless the owner is typing. */
function goByKey({ key, target, ctrlKey, metaKey, altKey }: KeyboardEvent): void {
  const view = VIEWS[Number(key) - 1];
  const isTyping = target instanceof Element && target.matches("input, textarea, select");
  if (view && !isTyping && !ctrlKey && !metaKey && !altKey && !document.querySelector("dialog")) location.hash = view;
}

function useView(): View {
  const [view, setView] = useState(viewInAddress);
  useLayoutEffect(() => {
    const listening = new AbortController();
    addEventListener("hashchange", () => setView(viewInAddress()), listening);
    addEventListener("keydown", goByKey, listening);
    return () => listening.abort();
  }, []);
  return view;
}

function Theme(): VNode {
  const [theme, setTheme] = useState(localStorage.getItem("theme") ?? "system");
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
    localStorage.setItem("theme", theme);
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={(event) => setTheme(event.currentTarget.value)}>
      <option value="system">Auto theme</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

export function App(): VNode {
  const view = useView();
  const waiting = useLive("cards");
  const teams = useLive("team list").data?.teams ?? [];
  const [chosen, setChosen] = useState(sessionStorage.getItem("team"));
  useEffect(() => sessionStorage.setItem("team", chosen ?? ""), [chosen]);
  const team = teams.find(({ team_id }) => team_id === chosen) ?? teams.find(({ current }) => current);
  // A card may bind the folder to another team, and a change of team would take that card's outcome off the page.
  if (!chosen && team) setChosen(team.team_id);
  const count = waiting.data ? waiting.data.cards.length + waiting.data.notices.length : 0;
  useEffect(() => {
    document.title = `${count ? `(${count}) ` : ""}${TITLES[view]} · Brigade`;
  }, [count, view]);
  const contents = {
    "needs-you": <Loaded live={waiting}>{(data) => <NeedsYou {...data} />}</Loaded>,
    team: <TeamView />,
    conversations: <Conversations me={team?.handle ?? ""} />,
    board: <Board />,
    usage: <UsageView />,
    health: <Health />,
  };
  return (
    <div class="app">
      <header class="side">
        <p class="brand">
          <img src="/icon.svg" alt="" width="24" height="24" /> Brigade
        </p>
        <select aria-label="Team" value={team?.team_id} onChange={(event) => setChosen(event.currentTarget.value)}>
          {teams.map(({ team, team_id, handle }) => (
            <option key={team_id} value={team_id}>
              {team} · {handle}
            </option>
          ))}
        </select>
        <nav aria-label="Views">
          {VIEWS.map((each, index) => (
            <a key={each} href={`#${each}`} aria-current={each === view && "page"} aria-keyshortcuts={`${index + 1}`}>
              {TITLES[each]} {each === "needs-you" && count > 0 && <span class="count">{count}</span>}
            </a>
          ))}
        </nav>
        <Theme />
      </header>
      <main key={team?.team_id} class={view}>
        <h1>{TITLES[view]}</h1>
        <InTeam.Provider value={team?.team_id}>{team && contents[view]}</InTeam.Provider>
      </main>
      <Confirmation />
      <TokenPrompt />
    </div>
  );
}
