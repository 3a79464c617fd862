import { expect, setDefaultTimeout, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { DAY, MINUTE } from "../../src/core/time.ts";
import { goTo, openConsole, press, VIEWS } from "../kit/browser.ts";
import { startWithClock } from "../kit/clock.ts";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { editStore, startSessions } from "../kit/mail.ts";
import { RELAY_TOKEN, startRelay } from "../kit/relay.ts";
import { sharedBrowser } from "../kit/shared-browser.ts";
import { startTeam } from "../kit/team.ts";
import { cardFor, closeDialog, fill, post, sees, violations } from "./kit/console.ts";
import { startSlack, TOKENS } from "./kit/slack.ts";

setDefaultTimeout(240_000);

const browser = sharedBrowser();

test("a message appears live with its state, is found by a search, and is answered in person", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await using page = await openConsole(browser(), alice.machine);
  await page.keyboard.press("3");
  await sees(page, "No messages yet");
  await bob.send("alice", "The build is green");
  await sees(page, "The build is green");
  await alice.next();
  await alice.read();
  await page.getByRole("article").getByText("shown").waitFor();

  await fill(page, { Summary: "Thanks", Message: "Ship it" });
  await press(page, "Reply as yourself");
  expect(await bob.nextBodies()).toEqual(["Ship it"]);
  await page.getByRole("searchbox").fill("nowhere");
  await sees(page, "No message has these words");
  await page.getByRole("searchbox").fill("green");
  await page.getByRole("region", { name: "Threads" }).getByText("note").waitFor();

  await page.goto((await alice.machine.owner.ok(["console", "--team", "personal"])).url);
  await page.locator("option:checked", { hasText: "personal" }).waitFor({ state: "attached" });

  await alice.machine.stopDaemon();
  await sees(page, "Run brigade console for a new link");
});

test("a reply goes to the thread's latest writer, until the owner begins to type", async () => {
  await using team = await startTeam("alice", "bob", "carol");
  const { alice, bob, carol } = team;
  const question = await alice.machine.owner.ok(["send", "all", "--summary", "Who can?"], { stdin: "Anyone?" });
  await using page = await openConsole(browser(), alice.machine);
  await goTo(page, "Conversations");
  await sees(page, "Anyone?");
  const reply = async (agent, body) => {
    expect(await agent.nextBodies()).toEqual(["Anyone?"]);
    const { message_id } = await agent.send("alice", body, "--reply-to", question.message_id);
    await sees(page, body);
    return message_id;
  };
  const bobs = await reply(bob, "Bob here");
  await fill(page, { Message: "For Bob alone" });
  await reply(carol, "Carol here");
  await press(page, "Reply as yourself");
  await page.getByRole("article").getByText("For Bob alone").waitFor();
  const { messages } = await alice.machine.owner.ok(["log", "--search", "alone"]);
  expect(messages).toMatchObject([{ to: expect.stringMatching(/^bob\//), reply_to: bobs }]);
  const to = page.getByRole("textbox", { name: "To" });
  await eventually(async () => (await to.inputValue()).startsWith("carol/"), "the next reply to be for Carol");
});

test("the page tells of a pause, of a link that is down, and of a reading that time has ended", async () => {
  await using team = await startTeam("alice", "bob");
  const { machine } = team.alice;
  const clock = await startWithClock(machine);
  await machine.owner.ok(["usage", "record", "--overall", "30", "--bot", "20", "--resets-at", "in 1h"]);
  await team.bob.machine.owner.ok(["pause"]);
  await using page = await openConsole(browser(), machine);
  await goTo(page, "Board");
  await sees(page, "bob is paused (owner)");
  await team.relay.kill();
  await sees(page, "The link is down");
  await goTo(page, "Team");
  await sees(page, "The link is down");

  await page.clock.install();
  await page.reload();
  await goTo(page, "Usage");
  await sees(page, "20% used by bots");
  clock.advance(DAY);
  await page.clock.fastForward(MINUTE);
  await sees(page, "from before the reset");
});

test("a search for a short word goes on into older mail when asked", async () => {
  await using local = await startSessions("one", "two");
  await local.one.send("two", "an old needle");
  await editStore(
    local.machine,
    `WITH RECURSIVE copies (n) AS (SELECT 2 UNION ALL SELECT n + 1 FROM copies WHERE n < 2500)
     INSERT INTO messages (team, id, thread, fromDevice, fromPrincipal, fromSession, fromName, sender, toKind,
       priority, sentAt, depth, progress, state, summary, body)
     SELECT team, 'm_' || n, 'm_' || n, fromDevice, fromPrincipal, fromSession, fromName, sender, 'all',
       priority, sentAt, depth, progress, state, 'hay', 'hay' FROM copies, messages WHERE number = 1`,
  );
  await using page = await openConsole(browser(), local.machine);
  await page.keyboard.press("3");
  await page.getByRole("searchbox").fill("ol");
  await press(page, "Search older mail");
  await page.getByRole("region", { name: "Threads" }).getByText("note").waitFor();
});

test("held mail is read and released, tasks are added, reopened and dropped, and a member is revoked", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await alice.machine.owner.ok(["policy", "set", "hold"]);
  await using page = await openConsole(browser(), alice.machine);
  await bob.untilState((await bob.send("alice", "May I deploy?")).message_id, "held");
  await page.getByText("Read the message").click();
  await sees(page, "May I deploy?");
  expect(await alice.read()).toEqual([]);
  await press(page, "Release");
  expect(await alice.nextBodies()).toEqual(["May I deploy?"]);

  await goTo(page, "Board");
  await press(page, "Add task");
  await fill(page, { Title: "Mend the retry test", Brief: "It fails at midnight." });
  await press(page, "Add the task");
  const { task_id } = await eventually(async () => (await bob.ok(["board"])).tasks[0], "the task");
  await bob.machine.owner.ok(["limits", "set", "--none"]);
  await bob.ok(["task", "claim", task_id]);
  await page.getByRole("button", { name: /Mend the retry test.*bob/ }).click();
  await sees(page, "status claim");
  for (const [button, state] of Object.entries({ Reopen: "OPEN", Drop: "DROPPED" })) {
    await press(page, button);
    await eventually(async () => (await bob.ok(["task", "show", task_id])).state === state, `the task to be ${state}`);
  }
  await closeDialog(page);

  await goTo(page, "Team");
  await press(page, "Invite");
  await fill(page, { "Their handle": "carol" });
  await press(page, "Make the invite");
  await using carol = new Machine();
  await carol.owner.ok(["team", "join"], { stdin: await page.locator(".secret").innerText() });
  await closeDialog(page);
  await page.getByRole("listitem").filter({ hasText: "carol" }).getByRole("button", { name: "Revoke" }).click();
  await press(page, "Revoke carol");
  const statuses = async () => (await bob.ok(["team", "members"])).members.map(({ status }) => status).join();
  await eventually(async () => (await statuses()) === "active,active,revoked", "carol to be revoked");
});

test("a card that needs a token asks for it in the page that approved it, and in no other", async () => {
  await using relay = await startRelay();
  await using machine = new Machine();
  const agent = await machine.session("worker");
  await using other = await openConsole(browser(), machine);
  await using page = await openConsole(browser(), machine);
  const create = ["team", "create", "crew", "--as", "alice", "--relay", relay.url];
  await cardFor(agent, create);
  await press(page, "Approve");
  await page.getByLabel("The relay's token").first().waitFor();
  expect((await post(other, "/prompts/waiting")).result).toEqual([]);
  await page.keyboard.press("Escape");
  await sees(page, "Cancelled.");
  await closeDialog(page);

  const card = await cardFor(agent, create);
  await press(page, "Approve");
  await page.getByLabel("Token", { exact: true }).fill(RELAY_TOKEN);
  await press(page, "Go on");
  await sees(page, `Approved ${card}`);
  expect((await machine.owner.ok(["team", "list"])).teams.map(({ team }) => team)).toContain("crew");
});

const markup = (field: string) => `<img src=x class=${field}>`;

/** A team in which each text that someone else chooses is markup. It gives what each view must show. */
async function fillWithMarkup({ alice, bob }: Awaited<ReturnType<typeof startTeam<"alice" | "bob">>>) {
  const { owner } = alice.machine;
  await bob.machine.owner.ok(["limits", "set", "--none"]);
  await owner.ok(["limits", "set", "--overall", "80"]);
  await owner.ok(["usage", "record", "--overall", "30", "--resets-at", "in 3d"]);
  await alice.ok(["usage", "record", "--account", "other", "--failed", markup("reason")]);
  const author = await bob.machine.session(markup("name"), { bot: "reviewer" });
  await author.ok(["doing", markup("doing")]);
  const add = ["task", "add", "--title", markup("title"), "--criteria", markup("criteria")];
  const { task_id } = await bob.machine.owner.ok(add, { stdin: markup("brief") });
  await author.ok(["task", "claim", task_id]);
  await author.ok(["task", "note", task_id], { stdin: markup("note") });
  await author.ok(["reserve", markup("path"), "--task", task_id]);
  writeFileSync(join(bob.machine.folder(".agents/skills/reviewer"), "SKILL.md"), markup("skill"));
  await bob.machine.owner.ok(["bot", "share", "reviewer", "alice"]);
  await eventually(async () => (await owner.ok(["cards"])).cards.length > 1, "the offer");

  const write = (field: string) => author.ok(["send", alice.id, "--summary", markup(field)], { stdin: markup("body") });
  await alice.ok(["flag", markup("flag")]);
  await author.untilState((await write("cause")).message_id, "delivered");
  await alice.next();
  await alice.fails(["plan", "propose", "--goal", markup("goal"), "--tasks", "3", "--until", "in 1d"]);
  await owner.ok(["policy", "set", "hold"]);
  await author.untilState((await write("summary")).message_id, "held");
  const all = (...fields: string[]) => fields.map(markup);
  return {
    "Needs you": all("skill", "flag", "cause", "goal", "summary", "outside"),
    Team: all("name", "doing"),
    Conversations: all("summary", "body", "outside"),
    Board: all("title", "path"),
    Usage: [markup("reason"), "warn 64%"],
    Health: ["integrity check", "Round trip"],
  };
}

test("markup stays text, and each view passes axe in both themes and fits a phone", async () => {
  await using team = await startTeam("alice", "bob");
  await using slack = await startSlack();
  const { machine } = team.alice;
  const stdin = `${TOKENS.bot}\n${TOKENS.app}`;
  await machine.owner.ok(["gateway", "add", "slack", "--api-url", slack.apiUrl], { stdin });
  await eventually(async () => (await machine.owner.ok(["gateway", "list"])).gateways[0].state === "up", "Slack");
  const question = await slack.dana.say(slack.self, "&lt;img src=x class=outside&gt;");
  await eventually(async () => (await machine.owner.ok(["cards"])).cards.length > 0, "the post to be held");
  const expected = await fillWithMarkup(team);
  await using page = await openConsole(browser(), machine);
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(new URL(page.url()).origin) || faults.push(request.url()));
  const examine = async (texts: string[]) => {
    for (const text of texts) await sees(page, text);
    expect(await page.locator("img[src=x]").count()).toBe(0);
    for (const [colorScheme, width] of [
      ["dark", 360],
      ["light", 1280],
    ] as const) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 800 });
      expect(await violations(page)).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBeLessThanOrEqual(width);
    }
  };
  for (const view of VIEWS) {
    await goTo(page, view);
    await examine(expected[view]);
  }
  await goTo(page, "Board");
  await page.getByText(markup("title")).click();
  await examine(["brief", "criteria", "note"].map(markup));
  expect(faults).toEqual([]);

  await closeDialog(page);
  await goTo(page, "Conversations");
  await page.getByRole("button", { name: markup("outside") }).click();
  await page.getByRole("article").getByText(slack.dana.id).waitFor();
  await fill(page, { Summary: "Answer", Message: "Hello" });
  await press(page, "Reply as yourself");
  expect((await slack.dana.thread(question, 2))[1]).toBe("*alice*\nHello");
});

test("a page's own readings set off no further ones", async () => {
  await using team = await startTeam("alice", "bob");
  await using page = await openConsole(browser(), team.alice.machine);
  let askedAt = 0;
  page.on("request", () => {
    askedAt = Date.now();
  });
  for (const view of VIEWS) {
    await goTo(page, view);
    askedAt = Date.now();
    await eventually(() => Date.now() - askedAt > 500, `${view} to fall quiet`);
  }
});
