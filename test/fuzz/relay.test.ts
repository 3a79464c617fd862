import { expect, test } from "bun:test";
import { EventEmitter, on } from "node:events";
import fc from "fast-check";
import { REFUSALS } from "../../src/core/refusals.ts";
import { sha256 } from "../../src/crypto/hash.ts";
import { blobClaim, DEVICE_HEADER, SIGNATURE_HEADER } from "../../src/relay/blob-protocol.ts";
import { eventually } from "../kit/eventually.ts";
import { place } from "../kit/files.ts";
import { syncOf, untilUp } from "../kit/membership.ts";
import { RelayProxy } from "../kit/proxy.ts";
import { startRelay } from "../kit/relay.ts";
import { startMembers, startTeam, withToken } from "../kit/team.ts";
import { partyOf, takeOver } from "./member.ts";
import { editJson, edits, editText, pick, roll, runs } from "./mutate.ts";
import { expectSound, faultsOf } from "./probe.ts";
import { fileIndexIn, SCENE } from "./samples.ts";

/** A relay says "disk" for any failure of its own. */
const CAUSES = REFUSALS.filter((refusal) => refusal !== "disk");

function openLink(url: string) {
  const socket = new WebSocket(url.replace(/^http/, "ws"));
  const emitter = new EventEmitter();
  const frames = on(emitter, "frame");
  socket.onmessage = ({ data }) => emitter.emit("frame", JSON.parse(data));
  socket.onclose = () => emitter.emit("frame", { type: "closed" });
  return {
    send: (text: string) => socket.send(text),
    next: async () => (await frames.next()).value[0],
    [Symbol.dispose]: () => socket.terminate(),
  };
}

test("a relay answers an odd frame or says why it hangs up, and goes on serving the team", async () => {
  await using team = await startTeam("alice", "bob");
  const bob = await takeOver(team.bob, team.alice);
  const property = fc.asyncProperty(roll, edits, async (choice, list) => {
    using link = openLink(bob.url);
    const { nonce } = await link.next();
    const proofs = [{ device: bob.identity.device, signature: bob.identity.sign("link", bob.team, nonce) }];
    const hello = { type: "hello", team: bob.team, proofs, position: 0, logOnly: false };
    const statement = bob.statement(pick(["record", "slot", "mail"] as const, choice >> 4), "{}");
    const [sound, odd] = [JSON.stringify(statement), editJson(statement, list)].map(bob.signed);
    const restore = { type: "restore", ref: 1, team: bob.team, token: "wrong", after: statement.seen.position };
    const frames = [
      [editJson(hello, list)],
      [editJson({ ...restore, events: [sound] }, list)],
      [hello, editJson({ ...restore, events: [sound] }, list)],
      [hello, editJson({ type: "append", ref: 1, events: [sound] }, list)],
      [hello, { type: "append", ref: 1, events: [odd] }],
      [hello, editJson({ type: "ack" }, list), { type: "ack" }, { type: "ack" }],
    ];
    for (const frame of [...pick(frames, choice), { type: "ping", ref: 77 }])
      link.send(typeof frame === "string" ? frame : JSON.stringify(frame));
    for (let frame = await link.next(); frame.ref !== 77; frame = await link.next()) {
      expect(frame.type).not.toBe("closed");
      if (frame.refusal) expect(CAUSES).toContain(frame.refusal);
      if (frame.type === "goodbye") break;
    }
  });
  await fc.assert(property, runs(80));
  await untilUp(team.alice);
  expect(await team.alice.send("bob", "still there?")).toMatchObject({ status: "accepted" });
  expect(faultsOf(team.alice.machine)).toBe("");
});

test("a relay serves an odd request for a chunk or names its refusal, and never gives other bytes", async () => {
  await using team = await startTeam("alice", "bob");
  const { id: file } = fileIndexIn({ ...SCENE, from: partyOf(team.bob) });
  const bob = await takeOver(team.bob, team.alice);
  using link = openLink(bob.url);
  const { relay } = await link.next();
  const chunk = "a sealed chunk";
  const statuses = new Set<number>();
  const methods = fc.constantFrom("PUT", "PUT", "GET", "GET", "DELETE", "POST");
  const property = fc.asyncProperty(methods, roll, edits, async (method, choice, [edit]) => {
    const parts = { team: bob.team, file, hash: sha256(chunk), device: bob.identity.device, body: chunk, spare: "" };
    const target = pick(Object.keys(parts), choice);
    parts[target] = editText(parts[target], edit);
    const query = Object.fromEntries(Object.entries(parts).slice(0, pick([1, 2, 3, 3, 3], choice >> 4)));
    const headers = {
      [DEVICE_HEADER]: encodeURIComponent(parts.device.toWellFormed()) || "-",
      [SIGNATURE_HEADER]: bob.identity.sign("blob", bob.team, blobClaim(relay, method, query)),
    };
    const body = method === "PUT" ? parts.body : undefined;
    const answer = await fetch(`${bob.url}?${new URLSearchParams(query)}`, { method, headers, body });
    statuses.add(answer.status);
    if (!answer.ok) expect(CAUSES).toContain((await answer.json()).refusal);
    else if (answer.status === 200 && query.hash) expect(await answer.text()).toBe(chunk);
  });
  await fc.assert(property, runs(100));
  expect([...statuses]).toEqual(expect.arrayContaining([200, 204, 400, 403]));
});

test("a daemon outlasts a relay's odd frames, and its mail flows once the relay behaves", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice", "bob");
  const { alice, bob } = team;
  await alice.machine.liftGuards();
  await bob.machine.liftGuards();
  await bob.machine.stopDaemon();
  const types = fc.constantFrom("challenge", "welcome", "page", "reply");
  const property = fc.asyncProperty(types, edits, async (type, list) => {
    let isSent = false;
    proxy.down = (frame) => {
      if (frame.type !== type || isSent) return frame;
      isSent = true;
      // The daemon may be left waiting for a frame that makes sense, which takes longer than a test has.
      setTimeout(() => proxy.cut(), 20);
      return JSON.parse(editJson(frame, list)) ?? {};
    };
    proxy.cut();
    await eventually(
      async () => {
        const { problem } = await syncOf(alice);
        expect(problem?.code).not.toBe("internal");
        // Another hash or position tells of another log, and the daemon rightly stops until its owner has decided.
        if (problem?.code === "conflict")
          await alice.machine.owner.try(["team", "move", proxy.url, "--adopt"], withToken);
        return isSent;
      },
      async () => `no ${type} was asked for: ${JSON.stringify(await syncOf(alice))}`,
    );
    await expectSound(alice, ["send", "bob", "--summary", "Hi"]);
    expect(faultsOf(alice.machine)).toBe("");
  });
  await fc.assert(property, { ...runs(10), endOnFailure: true });
  proxy.behave();
  await untilUp(alice);
  const { message_id } = await alice.send(bob.id, "the last");
  await bob.ok(["whoami"]);
  await alice.untilState(message_id, "delivered");
});

test("a relay's odd answers about chunks end a transfer with a cause, and never with other bytes", async () => {
  await using relay = await startRelay();
  using proxy = new RelayProxy(relay.url);
  await using team = await startMembers(proxy.url, "alice", "bob");
  const { alice, bob } = team;
  await alice.machine.liftGuards();
  await bob.machine.liftGuards();
  let round = 0;
  const statuses = fc.constantFrom(200, 200, 200, 204, 301, 400, 403, 507);
  const property = fc.asyncProperty(fc.nat(3), statuses, edits, async (turn, status, list) => {
    let requests = 0;
    proxy.blobs = async (_, pass) => {
      const answer = await pass();
      if (requests++ !== turn) return answer;
      const text = Buffer.from(await answer.bytes()).toString("latin1");
      const sample = status === 200 && text.startsWith('{"') ? JSON.parse(text) : { refusal: "file_storage" };
      const odd = turn === 3 ? list.reduce(editText, text) : editJson(sample, list);
      return new Response(status === 204 ? null : Buffer.from(odd, "latin1"), { status });
    };
    const content = place(alice, "a.txt", `round ${round++}`);
    const sent = await alice.try(["file", "send", bob.id, "a.txt"]);
    expect(sent.exit, JSON.stringify(sent)).not.toBe(1);
    if (!sent.ok) return;
    await alice.untilState(sent.result.message_id, "delivered");
    const got = await bob.try(["file", "get", sent.result.file_id]);
    expect(got.exit, JSON.stringify(got)).not.toBe(1);
    if (got.ok) expect(await Bun.file(got.result.path).text()).toBe(String(content));
  });
  await fc.assert(property, { ...runs(6), endOnFailure: true });
  expect(faultsOf(alice.machine) + faultsOf(bob.machine)).toBe("");
});
