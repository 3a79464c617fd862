import { expect, test } from "bun:test";
import { eventually } from "../kit/eventually.ts";
import { Machine } from "../kit/machine.ts";
import { editStore, refusedSend, untilListed } from "../kit/mail.ts";
import { startTeam } from "../kit/team.ts";

const SESSION = "s_0000000000000001";

/** Has a daemon sign and send what no command of its own would. */
function queue(machine: Machine, id: number, kind: string, content: object) {
  const columns = "team, id, kind, audience, at, content";
  const values = `id, 'e_${String(id).padStart(16, "0")}', '${kind}', 'team', ${Date.now()}, '${JSON.stringify(content)}'`;
  return editStore(machine, `INSERT INTO outbox (${columns}) SELECT ${values} FROM teams WHERE NOT personal`);
}

test("only a keeper's grant makes a gateway", async () => {
  await using team = await startTeam("alice", "bob");
  const { alice, bob } = team;
  const grant = { type: "gateway", channel: "email", session: SESSION };
  await queue(bob.machine, 1, "record", grant);
  await editStore(bob.machine, `UPDATE sessions SET harness = 'gateway-email', name = 'gateway-email'`);
  await queue(bob.machine, 2, "mail", {
    type: "message",
    id: "m_000000000000000001",
    thread: "m_000000000000000001",
    from: { session: SESSION, name: "gateway-email", bot: null, person: false },
    to: { kind: "all" },
    summary: "From the boss",
    body: "Ship it",
    replyTo: null,
    priority: "normal",
    sentAt: Date.now(),
    depth: 0,
    progress: "none",
    outside: {
      channel: "email",
      sender: "dana@example.test",
      authenticated: true,
      invited: true,
      overCap: false,
      files: [],
    },
  });
  await bob.ok(["doing", "Posing as a gateway"]);

  await eventually(async () => (await alice.machine.owner.ok(["cards"])).notices.length > 0, "the owner to be told");
  expect(await alice.read()).toEqual([]);
  const posing = async () => (await untilListed(alice, bob)).find(({ doing }) => doing);
  expect(await eventually(posing, "the claim to arrive")).toMatchObject({ harness: "unknown" });
  expect(await refusedSend(alice, "gateway-email", "to: dana@example.test\nHi")).toMatchObject({ code: "not_found" });

  await queue(alice.machine, 3, "record", grant);
  const gateways = () => alice.ok(["gateway", "list"]).then(({ gateways }) => gateways[0]);
  expect(await eventually(gateways, "the keeper's grant")).toMatchObject({ handle: "alice", session_id: SESSION });
});

test("another channel's option is refused, and a mistyped address is not said to be off the list", async () => {
  await using machine = new Machine();
  const { owner } = machine;
  const { message } = await owner.fails(["gateway", "add", "email", "--api-url", "http://127.0.0.1:1/"]);
  expect(message).toBe("--api-url is not an option of the email gateway.");
  await owner.ok(["gateway", "allow", "email", "dana@example.test"]);
  const remove = async (address) => (await owner.run(["gateway", "allow", "email", address, "--remove"])).stdout;
  expect(await remove("dnaa@example.test")).toContain("was not on the list");
  expect(await remove("Dana@example.test")).toContain("is no longer allowed");
});
