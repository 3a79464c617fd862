import { expect, test } from "bun:test";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MAX_FRAME_BYTES } from "../../src/relay/protocol.ts";
import { eventually } from "../kit/eventually.ts";
import { contentOf, place, sendFile } from "../kit/files.ts";
import { executable, Machine } from "../kit/machine.ts";
import { asOwner, syncOf, untilUp } from "../kit/membership.ts";
import { OpenSocket } from "../kit/open-socket.ts";
import { RelayProcess, startRelay } from "../kit/relay.ts";
import { column, copyData, relayStore } from "../kit/stores.ts";
import { admit, createTeam, startMembers, startTeam, withToken } from "../kit/team.ts";

const create = (url: string) => ["team", "create", "crew", "--as", "alice", "--relay", url];

/** A bare link to a relay. `ended` gives the types of the frames that came before it closed. */
async function openLink(url: string) {
  const socket = new WebSocket(url.replace(/^http/, "ws"));
  const [greeted, ended] = [Promise.withResolvers<void>(), Promise.withResolvers<string[]>()];
  const frames: string[] = [];
  socket.onmessage = ({ data }) => {
    frames.push(JSON.parse(data).type);
    greeted.resolve();
  };
  socket.onclose = () => ended.resolve(frames);
  await greeted.promise;
  return { socket, ended: ended.promise };
}

test("a relay listens on loopback, makes a private token, and prints a line that works", async () => {
  await using machine = new Machine();
  const data = join(machine.root, "relay");
  const { lines } = machine.stranger.spawn(["relay", "--listen", ":0", "--data", data]);
  const line = await eventually(() => lines.find((text) => text.includes("team create")), "the relay's greeting");
  const token = readFileSync(join(data, "token"), "utf8");
  expect(line).toContain("--relay http://127.0.0.1:");
  expect(lines.join()).not.toContain(token.trim());
  expect(statSync(join(data, "token")).mode & 0o077).toBe(0);

  const args = line.replace("NAME", "crew").replace("HANDLE", "alice").trim().split(" ").slice(1);
  for (const env of [{}, withToken.env]) expect(await machine.owner.fails(args, { env })).toMatchObject({ exit: 4 });
  expect(await machine.owner.ok(args, { env: { BRIGADE_RELAY_TOKEN: token } })).toMatchObject({ team: "crew" });
  expect(await machine.stranger.fails(["relay", "--listen", ":0", "--data", data])).toMatchObject({ code: "conflict" });
});

test("a relay that cannot start says why", async () => {
  await using machine = new Machine();
  await using running = await startRelay();
  const data = machine.folder("relay");
  const failure = (...args: string[]) => machine.stranger.fails(["relay", "--data", data, ...args]);
  expect(await failure("--listen", new URL(running.url).host)).toMatchObject({ code: "config" });
  expect(await failure("--listen", "127.0.0.1:99999")).toMatchObject({ code: "invalid_input" });
  expect(await failure("--listen", ":0", "--tls-cert", executable, "--tls-key", "missing")).toMatchObject({ exit: 11 });
  writeFileSync(join(data, "relay.sqlite"), "not a database");
  expect((await failure("--listen", ":0")).message).toContain("is damaged");
});

test("over TLS an untrusted certificate is refused with the way out, and a trusted one works", async () => {
  await using machine = new Machine();
  const [cert, key] = [join(machine.root, "cert.pem"), join(machine.root, "key.pem")];
  const request = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=relay -addext subjectAltName=IP:127.0.0.1";
  expect(Bun.spawnSync(["openssl", ...request.split(" "), "-out", cert, "-keyout", key]).exitCode).toBe(0);
  await using relay = await startRelay("--tls-cert", cert, "--tls-key", key);
  expect(relay.url).toStartWith("https://");
  expect(await machine.owner.fails(create(relay.url), withToken)).toMatchObject({
    message: expect.stringContaining("self signed certificate"),
    hint: expect.stringContaining("NODE_EXTRA_CA_CERTS"),
  });

  await using bob = new Machine();
  for (const { env } of [machine, bob]) env.NODE_EXTRA_CA_CERTS = cert;
  await machine.stopDaemon();
  await createTeam(machine, "alice", relay.url);
  await admit(machine, "bob", bob);
  await machine.owner.send("bob", "over TLS");
  expect(await (await bob.session("agent")).nextBodies()).toEqual(["over TLS"]);
  place(machine.owner, "a.txt", "a file too");
  expect(String(await contentOf(machine.owner, await sendFile(machine.owner, "bob", "a.txt")))).toBe("a file too");
});

test("a frame that is too large, malformed or out of turn ends only its own link", async () => {
  await using team = await startTeam("alice", "bob");
  const endAfter = async (frame: string) => {
    const { socket, ended } = await openLink(team.relay.url);
    socket.send(frame);
    return ended;
  };
  expect(await endAfter(" ".repeat(MAX_FRAME_BYTES + 1))).toEqual(["challenge"]);
  for (const frame of ["{", "null", '{"type":"append","ref":1,"events":[]}']) {
    expect(await endAfter(frame)).toEqual(["challenge", "goodbye"]);
  }
  expect(await team.alice.send("bob", "still here")).toMatchObject({ status: "accepted" });
});

test("links that prove nothing make way for new ones, and members stay connected", async () => {
  await using team = await startTeam("alice", "bob");
  const links = [await openLink(team.relay.url)];
  links.push(...(await Promise.all(Array.from({ length: 256 }, () => openLink(team.relay.url)))));
  await eventually(async () => {
    links.push(await openLink(team.relay.url));
    return links[0].socket.readyState === WebSocket.CLOSED;
  }, "the oldest link to end");
  expect(links.at(-1).socket.readyState).toBe(WebSocket.OPEN);
  await team.bob.machine.stopDaemon();
  await team.alice.send("bob", "still here");
  expect(await team.bob.nextBodies()).toEqual(["still here"]);
  for (const { socket } of links) socket.terminate();
});

test("mail beyond the team's rate is queued, and follows in order", async () => {
  await using relay = await startRelay("--team-rate", "10");
  await using team = await startMembers(relay.url, "alice", "bob");
  await team.alice.machine.liftGuards();
  await team.bob.machine.liftGuards();
  using socket = new OpenSocket(team.alice);
  const sent: string[] = [];
  await eventually(async () => {
    sent.push(`number ${sent.length}`);
    const { note } = await socket.call("send", { address: "bob", summary: "note", body: sent.at(-1) });
    return note?.includes("faster than its relay allows");
  }, "the rate limit");
  expect(await team.bob.nextBodies(sent.length)).toEqual(sent);
});

test("a relay that lost more of the log than its rate allows at once gets all of it back", async () => {
  await using team = await startTeam("alice", "bob");
  await using slow = new RelayProcess(["--team-rate", "5"]);
  await team.relay.kill();
  copyData(team.relay, slow);
  await team.relay.start();
  for (const handle of ["carol", "dave", "erin", "frank"]) await asOwner(team.alice, "team", "invite", handle);
  await team.relay.kill();
  await slow.start();
  await asOwner(team.alice, "team", "move", slow.url);
  await asOwner(team.bob, "team", "move", slow.url);
  await untilUp(team.bob, slow.url);
  expect(column(relayStore(slow), "SELECT 1 FROM log").length).toBe((await syncOf(team.bob)).log_position);
});

test("a team that has filled its space queues its mail, and can still revoke the device that holds it up", async () => {
  await using relay = await startRelay("--team-storage", "1");
  await using team = await startMembers(relay.url, "alice", "bob", "carol");
  await team.alice.machine.liftGuards();
  await team.bob.machine.stopDaemon();
  await eventually(
    async () => (await team.alice.send("bob", "x ".repeat(32_000))).note?.includes("filled its space"),
    "the storage limit",
  );
  expect(await syncOf(team.alice)).toMatchObject({ link: "up", problem: { code: "unavailable" } });
  await team.alice.send("carol", "after the rest");

  await asOwner(team.alice, "team", "revoke", "bob");
  expect(await team.carol.nextBodies()).toEqual(["after the rest"]);
});
