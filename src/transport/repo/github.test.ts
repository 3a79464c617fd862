import { afterEach, expect, setSystemTime, test } from "bun:test";
import { createEmulator } from "emulate";
import { startForgeProxy } from "../../../test/servers/kit/forge-proxy.ts";
import { Forge, forgeKindOf } from "./forge.ts";
import { Upcoming } from "./upcoming.ts";

afterEach(() => setSystemTime());

/** GitHub's API as the emulator has it, at the path where GitHub Enterprise serves it. */
async function startGitHub() {
  const tokens = { secret: { login: "alice", scopes: ["repo", "user"] } };
  const github = {
    users: [{ login: "alice" }, { login: "bob" }],
    repos: [{ owner: "alice", name: "crew", private: true, auto_init: true }],
  };
  const emulator = await createEmulator({ service: "github", port: 0, seed: { tokens, github } });
  const proxy = startForgeProxy(emulator.url.replace("localhost", "127.0.0.1"));
  const stub: { answer?: (request: Request, real: () => Promise<Response>) => Response | Promise<Response> } = {};
  proxy.rule = (request, path, pass) => {
    const real = () => pass(path.replace("/api/v3", ""));
    return stub.answer?.(request, real) ?? real();
  };
  const url = `${proxy.url}/alice/crew`;
  const forge = new Forge({ url, kind: await forgeKindOf(url, "secret"), token: "secret" });
  const post = (path: string, body: unknown) => forge.api.call("POST", `/repos/alice/crew${path}`, body);
  const { json } = await forge.api.call("GET", "/repos/alice/crew/branches/main");
  const open = async (head: string) => {
    await post("/git/refs", { ref: `refs/heads/${head}`, sha: json.commit.sha });
    return forge.openPull({ head, base: "main", title: head, body: "text" });
  };
  const close = async () => {
    proxy[Symbol.dispose]();
    await emulator.close();
  };
  return { forge, stub, post, open, requests: proxy.requests, [Symbol.asyncDispose]: close };
}

async function numbersPast(forge: Forge, after: number) {
  const upcoming = new Upcoming(forge, after);
  await upcoming.list();
  const settled = await Array.fromAsync(upcoming.numbersPast(after));
  return settled.flatMap(([number, found]) => (typeof found === "string" ? [] : number));
}

test("opens, lists and closes pull requests, tells them from issues, and gives and takes access", async () => {
  await using github = await startGitHub();
  const { forge } = github;
  expect(forge.access.kind).toBe("github");
  expect(await forge.repository()).toMatchObject({ private: true, default_branch: "main" });
  expect(await forge.topNames()).toEqual(["README.md"]);
  await github.post("/issues", { title: "an issue" });
  const pull = await github.open("messages/one");
  expect(pull).toMatchObject({ number: 2, branch: "messages/one", author: await forge.me(), isFromRepository: true });
  await forge.closePull(2);
  expect(await forge.pulls(1, 5)).toEqual([{ ...pull, isOpen: false }]);
  expect(await Array.fromAsync([1, 3], (number) => forge.numbered(number))).toEqual(["issue", "missing"]);

  // The emulator has no invitations, and says "push" where GitHub says "write".
  github.stub.answer = async ({ url }, real) => {
    if (url.includes("/invitations")) return Response.json([]);
    const answer = await real();
    return url.endsWith("/permission")
      ? new Response((await answer.text()).replace('"push"', '"write"'), { status: answer.status })
      : answer;
  };
  const bob = await forge.account("bob");
  expect(await forge.hasAccess("bob")).toBe(false);
  expect(await forge.grantAccess(bob)).toBe("granted");
  expect(await forge.removeAccess(bob)).toBe(true);
});

test("reads over several pages, and one new pull request then takes one request", async () => {
  await using github = await startGitHub();
  for (let number = 1; number <= 120; number++) await github.open(`messages/${number}`);
  expect(await numbersPast(github.forge, 3)).toEqual(Array.from({ length: 117 }, (_, index) => index + 4));
  await Bun.sleep(2);
  await github.open("messages/new");
  github.requests.length = 0;
  expect(await numbersPast(github.forge, 120)).toEqual([121]);
  expect(github.requests).toHaveLength(1);
});

test("an idle poll is conditional", async () => {
  await using github = await startGitHub();
  await github.open("messages/one");
  const statuses: number[] = [];
  github.stub.answer = async (request, real) => {
    if (request.method !== "GET") return real();
    const text = await (await real()).text();
    const etag = `W/"${Bun.hash(text)}"`;
    const status = request.headers.get("if-none-match") === etag ? 304 : 200;
    statuses.push(status);
    return new Response(status === 200 ? text : null, { status, headers: { etag } });
  };
  expect([await numbersPast(github.forge, 0), await numbersPast(github.forge, 0)]).toEqual([[1], [1]]);
  await github.open("messages/two");
  expect(await numbersPast(github.forge, 1)).toEqual([2]);
  expect(statuses).toEqual([200, 304, 200]);
});

test("a number is passed when it is deleted or moved, but not when it fails in any other way", async () => {
  await using github = await startGitHub();
  await github.post("/issues", { title: "an issue" });
  await github.open("messages/two");
  const readWith = (status: number) => {
    github.stub.answer = (request, real) =>
      request.url.endsWith("/issues/1") ? new Response(null, { status }) : real();
    return numbersPast(github.forge, 0);
  };
  expect([await readWith(410), await readWith(301)]).toEqual([[2], [2]]);
  await expect(readWith(502)).rejects.toMatchObject({ body: { code: "unavailable" } });
});

const NOW = Date.UTC(2030, 0, 1);

test.each([
  ["primary limit", 403, { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(NOW / 1000 + 900) }, [900]],
  ["secondary limit that names a wait", 429, { "retry-after": "30" }, [30]],
  ["secondary limit that names none", 403, { "x-ratelimit-remaining": "4000" }, [60, 120]],
])("at a %s, nothing is asked until it has passed", async (_, status, limit, waits) => {
  await using github = await startGitHub();
  const { forge, requests } = github;
  let now = NOW;
  const failsAt = async (seconds: number) => {
    now += seconds * 1000;
    setSystemTime(now);
    await expect(forge.me()).rejects.toMatchObject({ body: { code: "rate_limited" } });
  };
  github.stub.answer = () => {
    const headers = { ...limit, date: new Date(now).toUTCString() };
    return Response.json({ message: "You have exceeded a rate limit." }, { status, headers });
  };
  requests.length = 0;
  for (const wait of waits) {
    await failsAt(2);
    await failsAt(wait - 3);
    now += 2000;
  }
  expect(requests).toHaveLength(waits.length);
  github.stub.answer = undefined;
  setSystemTime(now + 2000);
  expect(await forge.me()).toMatchObject({ login: "alice" });
});
