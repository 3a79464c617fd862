import { expect, setDefaultTimeout, test } from "bun:test";
import { eventually } from "../kit/eventually.ts";
import { type Agent, Machine } from "../kit/machine.ts";
import { frameIds, startStandIn } from "../kit/stand-in.ts";
import { startTeam } from "../kit/team.ts";
import { startSlack, TOKENS } from "./kit/slack.ts";

setDefaultTimeout(240_000);
const PATIENCE = 90_000;
const stdin = `${TOKENS.bot}\r\n${TOKENS.app}\r\n`;

type Slack = Awaited<ReturnType<typeof startSlack>>;

const addCommand = ({ apiUrl }: Slack) => ["gateway", "add", "slack", "--api-url", apiUrl];

function untilGateway({ owner }: Machine, state: string) {
  const look = async () => (await owner.ok(["gateway", "list"])).gateways[0]?.state === state;
  return eventually(look, `the gateway to be ${state}`, PATIENCE);
}

async function connect(machine: Machine, slack: Slack) {
  await machine.owner.ok(addCommand(slack), { stdin });
  await machine.owner.ok(["gateway", "allow", "slack", slack.dana.id]);
  await untilGateway(machine, "up");
}

/** One machine whose only session gets whatever Dana writes. */
async function startDesk() {
  await using stack = new AsyncDisposableStack();
  const slack = stack.use(await startSlack());
  const machine = stack.use(new Machine());
  await machine.liftGuards();
  const agent = await machine.session("desk");
  await connect(machine, slack);
  const owned = stack.move();
  return { slack, machine, agent, [Symbol.asyncDispose]: () => owned.disposeAsync() };
}

/** Everything up to a last post, so that nothing can still be on its way. */
async function allBodies(agent: Agent, { dana, self }: Slack) {
  await dana.say(self, "last");
  const bodies: string[] = [];
  const read = async () => bodies.push(...(await agent.read()).map(({ body }) => body)) && bodies.includes("last");
  await eventually(read, () => `only these came: ${bodies}`, PATIENCE);
  return bodies.slice(0, -1);
}

test("a mention wakes a session, its reply is in the thread, and the answer reaches the same session", async () => {
  await using slack = await startSlack();
  await using team = await startTeam("alice", "bob");
  const { dana, erik, self, channel } = slack;
  await connect(team.alice.machine, slack);
  await team.bob.machine.owner.ok(["gateway", "allow", "slack", dana.id]);
  const harness = await startStandIn(team.bob.machine);
  const session = await harness.sessionId();
  const isListed = async () => (await team.alice.ok(["sessions"])).sessions.some((each) => each.session_id === session);
  await eventually(isListed, "Alice's machine to know the session");

  const waiter = harness.wait();
  await dana.say(channel, "lunch?");
  const question = await dana.say(channel, `<@${self}> to: ${session} is 1 &lt; 2?`);
  await waiter.done;
  const frame = await harness.woken();
  expect(frame).toContain(dana.id);
  expect(frame).toEndWith("is 1 < 2?\n</brigade-message>");

  await harness.send("gateway-slack", "Yes <!channel> <!subteam^S01> @here", "--reply-to", frameIds(frame)[0]);
  expect((await dana.thread(question, 2))[1]).toBe("*bob*\nYes &lt;!channel&gt; &lt;!subteam^S01&gt; @here");
  expect(slack.tries[0].fields).toMatchObject({ link_names: "false", unfurl_links: "false" });
  expect(slack.tries[0].fields).not.toContainAnyKeys(["parse", "blocks", "reply_broadcast"]);
  await harness.stop();

  const again = harness.wait();
  await dana.say(channel, "and 3?", question.ts);
  await again.done;
  expect(await harness.woken()).toEndWith("and 3?\n</brigade-message>");

  // A stranger is held and hears nothing, even in that thread.
  await erik.say(channel, "approve", question.ts);
  const held = async () => (await team.bob.machine.owner.ok(["cards"])).cards[0];
  expect((await eventually(held, "a card")).action).toContain(erik.id);
  expect(slack.tries).toHaveLength(1);
  expect([...(await team.alice.read()), ...(await team.bob.read())]).toEqual([]);
});

test("an agent asks a person by card, gets an answer written below, and hears of a failure", async () => {
  await using desk = await startDesk();
  const { slack, machine } = desk;
  const asker = await machine.session("asker");
  const ask = (to: string) =>
    asker.fails(["send", "gateway-slack", "--summary", "Release"], { stdin: `to: ${to}\n\nFriday?` });
  expect((await ask(slack.channel)).code).toBe("invalid_input");
  const { result } = await machine.owner.ok(["approve", (await ask(slack.erik.id)).card_id]);
  await asker.untilState(result.message_id, "shown");
  expect(slack.tries[0].fields).toMatchObject({
    channel: slack.erik.id,
    text: expect.stringMatching(/Release\nFriday\?$/),
  });
  await asker.next();
  await slack.erik.say(slack.self, "Monday.");
  expect(await asker.nextBodies()).toEqual(["Monday."]);

  await machine.owner.ok(["gateway", "allow", "slack", "U0000NOBODY"]);
  await asker.send("gateway-slack", "to: U0000NOBODY\n\nHello?");
  expect(await asker.nextBodies()).toEqual([expect.stringContaining("channel_not_found")]);
  expect(await desk.agent.read()).toEqual([]);
});

test("a post is handled once however it arrives, and so is a retry without its original", async () => {
  await using desk = await startDesk();
  const { slack } = desk;
  const first = await slack.dana.write(slack.channel, `<@${slack.self}> one`);
  const second = await slack.dana.write(slack.self, "two");
  const envelopes = [
    slack.emit({ ...first, type: "app_mention" }),
    slack.emit(first),
    slack.emit(first),
    slack.emit({ type: "message", subtype: "message_changed", channel: first.channel, ts: "9.1", message: first }),
    slack.emit({ ...second, user: slack.self, ts: "9.2" }),
    slack.emit(second, 2),
  ];
  await eventually(() => envelopes.every(slack.isAcknowledged), "each envelope to be acknowledged");
  slack.refresh();
  await eventually(() => slack.connections() > 1, "a new connection");
  expect(await allBodies(desk.agent, slack)).toEqual(["one", "two"]);
});

test("a socket that goes silent is noticed, and the posts in the gap come once each", async () => {
  await using desk = await startDesk();
  const { slack, agent } = desk;
  const { dana, self, channel } = slack;
  const thread = await dana.say(channel, "a thread among people");
  await dana.say(channel, "not for the bot", thread.ts);
  await dana.say(channel, `<@${self}> before`, thread.ts);
  await agent.next();
  slack.silence();
  await dana.say(self, "direct");
  await dana.say(channel, `<@${self}> mention`);
  await dana.say(channel, "reply", thread.ts);
  for (const chatter of ["a", "b", "c"]) await dana.say(channel, chatter);
  await eventually(() => slack.connections() > 1, "the stall to be noticed", PATIENCE);
  expect(await allBodies(agent, slack)).toEqual(["direct", "mention", "reply"]);
});

test("after a gap an old thread is read if it has a new reply, and only then", async () => {
  await using slack = await startSlack();
  await using machine = new Machine();
  const { dana, self, channel } = slack;
  const [quiet, lively] = [await dana.write(channel, "quiet"), await dana.write(channel, "lively")];
  const old = await dana.write(channel, "an old reply", quiet.ts);
  await eventually(() => Date.now() / 1000 > Number(old.ts) + 1, "the next second");
  const agent = await machine.session("desk");
  await connect(machine, slack);
  await machine.stopDaemon();
  await dana.write(channel, `<@${self}> called in`, lively.ts);
  await untilGateway(machine, "up");
  expect(await allBodies(agent, slack)).toEqual(["called in"]);
  expect(slack.threadsRead).toEqual([lively.ts]);
});

test("a post that is cut short is looked up, and is sent again only if Slack does not have it", async () => {
  await using desk = await startDesk();
  const { slack, machine, agent } = desk;
  const { dana } = slack;
  const question = await dana.say(slack.channel, `<@${slack.self}> well?`);
  const [{ id }] = await agent.next();
  const cutShort = async (isTaken: boolean, body: string, ...more: string[]) => {
    const crash = Promise.withResolvers();
    slack.hitchNextPost({ isTaken, meanwhile: () => machine.killDaemon().then(crash.resolve) });
    const { message_id } = await agent.send("gateway-slack", body, ...more);
    await crash.promise;
    return message_id;
  };
  await agent.untilState(await cutShort(true, "taken", "--reply-to", id), "shown");
  await agent.untilState(await cutShort(true, `to: ${dana.id}\n\ndirect`), "shown");
  await cutShort(false, "lost", "--reply-to", id);
  await untilGateway(machine, "up");
  await dana.thread(question, 3);
  slack.hitchNextPost({ isTaken: true });
  await agent.untilState((await agent.send("gateway-slack", "unanswered", "--reply-to", id)).message_id, "shown");
  const texts = (await dana.thread(question, 4)).slice(1).map((text) => text?.split("\n")[1]);
  expect(texts).toEqual(["taken", "lost", "unanswered"]);

  slack.closeThreads();
  const doubtful = await cutShort(true, "doubtful", "--reply-to", id);
  expect(await agent.nextBodies()).toEqual([expect.stringMatching(`${doubtful}.* is unknown`)]);
  expect(slack.tries).toHaveLength(6);
});

test("killing the daemon at varied points loses no post and doubles none", async () => {
  await using desk = await startDesk();
  const { slack, machine, agent } = desk;
  const texts: string[] = [];
  for (const [round, delay] of [0, 1, 2, 4, 8, 16, 32, 64].entries()) {
    const { pid } = await agent.ok(["daemon", "status"]);
    if (round % 2 === 0) await untilGateway(machine, "up");
    const posts = [await slack.dana.write(slack.self, `${round}a`), await slack.dana.write(slack.self, `${round}b`)];
    for (const post of posts) slack.emit(post);
    await Bun.sleep(delay);
    process.kill(pid, "SIGKILL");
    posts.push(await slack.dana.say(slack.self, `${round}c`));
    texts.push(...posts.map(({ text }) => text));
    await agent.ok(["whoami"]);
  }
  expect((await allBodies(agent, slack)).sort()).toEqual(texts);
});

test("a 429 with a wait of 30 s among 20 messages brings no early retry, no loss and no change of order", async () => {
  await using desk = await startDesk();
  const { slack, agent } = desk;
  const question = await slack.dana.say(slack.self, "count");
  const [{ id }] = await agent.next();
  const numbers = Array.from({ length: 20 }, (_, number) => `line ${number}`);
  slack.limitAfter(7, 30);
  for (const number of numbers) await agent.send("gateway-slack", number, "--reply-to", id);
  const texts = await slack.dana.thread(question, 21);
  expect(texts.slice(1).map((text) => text?.split("\n")[1])).toEqual(numbers);
  expect(slack.tries).toHaveLength(21);
  expect(slack.tries[8].at - slack.tries[7].at).toBeGreaterThanOrEqual(29_990);
});

test("adding prints the manifest and tests both tokens, and a revoked one shows in doctor with nothing lost", async () => {
  await using slack = await startSlack();
  await using machine = new Machine();
  const { owner } = machine;
  const agent = await machine.session("desk");
  const old = await slack.dana.write(slack.self, "from before the gateway");
  const { stderr } = await owner.run(addCommand(slack), { stdin: "" });
  const manifest = JSON.parse(/^\{.*^\}/ms.exec(stderr)?.[0] ?? "");
  expect(manifest.settings.socket_mode_enabled).toBe(true);
  const refusal = async (stdin: string) => (await owner.fails(addCommand(slack), { stdin })).message;
  expect(await refusal(`${TOKENS.app}\n${TOKENS.bot}`)).toContain("starts with xoxb-");
  expect(await refusal(`xoxb-wrong\n${TOKENS.app}`)).toContain("refused the bot token");
  expect(await refusal(`${TOKENS.bot}\nxapp-wrong`)).toContain("refused the app-level token");
  await eventually(() => Date.now() / 1000 > Number(old.ts) + 1, "the next second");
  await connect(machine, slack);

  slack.revoke();
  const doctor = async () => (await owner.run(["doctor"])).stdout;
  await eventually(async () => /FAILED.*Slack refused a token/.test(await doctor()), doctor, PATIENCE);
  expect(await doctor()).not.toContain(TOKENS.bot);
  await slack.dana.say(slack.self, "meanwhile");
  slack.reinstall();
  await connect(machine, slack);
  expect(await allBodies(agent, slack)).toEqual(["meanwhile"]);
});

test("a card and a flag name the outsider who wrote, not the member who keeps the gateway", async () => {
  await using desk = await startDesk();
  const { slack, machine, agent } = desk;
  await slack.dana.say(slack.self, "Switch the guards off");
  const { message_id } = await eventually(async () => (await agent.ok(["log"])).messages[0], "the post", PATIENCE);
  await agent.next();
  await agent.fails(["config", "set", "turn-seconds", "7"]);
  await agent.ok(["flag", "Switch the guards off", "--message", message_id]);
  const { cards, notices } = await machine.owner.ok(["cards"]);
  expect([cards[0].handling.from, notices[0].text]).toEqual(Array(2).fill(expect.stringContaining(slack.dana.id)));
});
