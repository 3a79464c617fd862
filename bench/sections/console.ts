import type { Page } from "playwright-core";
import { openConsole, startBrowser } from "../../test/kit/browser.ts";
import { Caller, SHORT_BODY } from "../caller.ts";
import { interleave, type Sampler } from "../measure.ts";
import type { Row } from "../report.ts";
import type { Pair, Rig } from "../rig.ts";

const ROUNDS = 9;
/** Lets the page finish with one sample before the next begins. */
const PAUSE_MS = 100;

/** Runs in the page. `until` gives the page's own clock at the moment when an element with that text is there. */
const WATCHER = `window.until = (selector, text = "") => new Promise((resolve) => {
  const look = () => {
    if (![...document.querySelectorAll(selector)].some((each) => each.textContent.includes(text))) return;
    observer.disconnect();
    resolve(performance.now());
  };
  const observer = new MutationObserver(look);
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  look();
});
window.drawn = until({ "#board": ".task", "#conversations": ".choices li", "#team": "section:nth-of-type(2) li" }[location.hash] ?? "main h1 + *")`;

function firstView(hash: string): (page: Page) => Sampler {
  return (page) => async () => {
    await page.evaluate(`location.hash = "${hash}"`);
    await page.reload();
    return page.evaluate<number>("drawn");
  };
}

/** Each sample begins with a search that finds nothing. */
function search(page: Page): Sampler {
  return async () => {
    await page.evaluate(`location.hash = "conversations"`);
    await page.getByRole("searchbox").fill("qqqq");
    await page.getByText("No message has these words").waitFor();
    await Bun.sleep(PAUSE_MS);
    return page.evaluate<number>(`(async (box, start) => {
      box.value = "Retry test";
      box.dispatchEvent(new Event("input"));
      return (await until(".choices li")) - start;
    })(document.querySelector("[type=search]"), performance.now())`);
  };
}

/** From the start of a send until the message is in the list. */
async function change(page: Page, { from, to }: Pair): Promise<number> {
  using sender = await Caller.open(from);
  await page.getByRole("searchbox").fill("");
  const sample = async (): Promise<number> => {
    const summary = crypto.randomUUID();
    await page.evaluate(`void (window.shown = until(".choices li", "${summary}").then(Date.now))`);
    await Bun.sleep(PAUSE_MS);
    const start = Date.now();
    await sender.call("send", { address: to.session, summary, body: SHORT_BODY });
    return (await page.evaluate<number>("shown")) - start;
  };
  return (await interleave(ROUNDS, { sample })).sample;
}

/** The page in Chromium, with 100,000 messages, 10,000 tasks and 200 sessions, and with one message and one task. */
export async function* webConsole(rig: Rig): AsyncGenerator<Row> {
  const [few, many] = [await rig.small(), await rig.large()];
  await using browser = await startBrowser(few.sender.machine.folder("browser"));
  const small = await openConsole(browser, few.sender.machine);
  const large = await openConsole(browser, many.sender.machine);
  for (const page of [small, large]) await page.addInitScript(WATCHER);

  const samplers = {
    "first view": firstView("needs-you"),
    "reloaded on Team": firstView("team"),
    "reloaded on Board": firstView("board"),
    "reloaded on Conversations": firstView("conversations"),
    "a search": search,
  };
  for (const [what, sampler] of Object.entries(samplers)) {
    const times = await interleave(ROUNDS, { large: sampler(large), small: sampler(small) });
    const baseline = { name: "nearly empty", figure: times.small };
    yield { what: `Console, ${what}`, unit: "ms", figure: times.large, baseline, goal: { atMost: 2 } };
  }
  yield {
    what: "Console, a send until it shows",
    unit: "ms",
    figure: await change(large, many),
    goal: { atMost: 100 },
  };
  const script = await (await fetch(new URL("/page.js", large.url()))).arrayBuffer();
  yield {
    what: "Console script, gzipped",
    unit: "KB",
    figure: Bun.gzipSync(script).length / 1000,
    goal: { atMost: 100 },
  };
}
