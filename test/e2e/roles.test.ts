import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withoutLimits } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import type { Actor } from "../kit/machine.ts";
import { secondDevice, untilListed } from "../kit/mail.ts";
import { untilProblem } from "../kit/membership.ts";
import { admit, startTeam } from "../kit/team.ts";

function untilBot(viewer: Actor, bot: string) {
  const bots = async () => (await viewer.ok(["team", "members"])).members.flatMap(({ bots }) => bots);
  return eventually(async () => (await bots()).includes(bot), `the bot ${bot}`);
}

test("a bot's mail reaches its live session, though another device took the role last", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await bob.ok(["session", "set", "--bot", "reviewer"]);
  await using laptop = await secondDevice(bob.machine);
  const brief = await laptop.session("brief", { bot: "reviewer" });
  await untilListed(alice, brief);
  await alice.untilState((await alice.send("bob/reviewer", "left unseen")).message_id, "delivered");
  await brief.ok(["session", "end"]);
  expect(await bob.nextBodies()).toEqual(["left unseen"]);

  await laptop.stopDaemon();
  const isGone = async () => (await alice.ok(["sessions"])).sessions.every(({ session_id }) => session_id !== brief.id);
  await eventually(isGone, "the laptop's session to go");
  await alice.send("bob/reviewer", "with the laptop shut");
  expect(await bob.nextBodies()).toEqual(["with the laptop shut"]);
});

test("mail that waits for a bot moves to the device where it is given a command", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await bob.ok(["session", "set", "--bot", "reviewer"]);
  await bob.ok(["session", "end"]);
  await untilBot(alice, "reviewer");
  const { message_id } = await alice.send("bob/reviewer", "please review");
  await alice.untilState(message_id, "delivered");
  await using server = await secondDevice(bob.machine);
  await withoutLimits(server.owner);
  await server.owner.ok(["bot", "set", "reviewer", "--command", "touch ran", "--from", "alice"]);
  await alice.untilState(message_id, "shown");
  expect(existsSync(join(server.project, "ran"))).toBe(true);
});

test("a bot stays an address when the device that it lived on is revoked, or joins again", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  await bob.ok(["session", "set", "--bot", "reviewer"]);
  await using laptop = await secondDevice(bob.machine);
  await laptop.session("brief", { bot: "reviewer" });
  const { members } = await laptop.owner.ok(["team", "members"]);
  const { device_id } = members.flatMap(({ devices }) => devices).find(({ is_self }) => is_self);
  await alice.machine.owner.ok(["team", "revoke", "bob", "--device", device_id]);
  await untilBot(alice, "reviewer");
  await alice.send("bob/reviewer", "after the revoke");
  expect(await bob.nextBodies()).toEqual(["after the revoke"]);

  await alice.machine.owner.ok(["team", "revoke", "bob"]);
  await untilProblem(bob, "unauthorized");
  await admit(alice.machine, "bob", bob.machine);
  await untilBot(alice, "reviewer");
  await alice.send("bob/reviewer", "after the return");
  expect(await bob.nextBodies()).toEqual(["after the return"]);
});
