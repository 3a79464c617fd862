import { afterAll, expect, setDefaultTimeout, test } from "bun:test";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseEvent } from "../../src/core/event.ts";
import { messageFile } from "../../src/core/repo/message-file.ts";
import { MIGRATIONS } from "../../src/daemon/schema.ts";
import { Database } from "../../src/sqlite/database.ts";
import { Clone } from "../../src/transport/repo/clone.ts";
import { Repo } from "../../src/transport/repo/repo.ts";
import { RepoLink } from "../../src/transport/repo/repo-link.ts";
import { scratchFolder } from "../kit/machine.ts";
import { transportContract } from "../kit/transport-contract.ts";
import { startForgeProxy } from "./kit/forge-proxy.ts";
import { startGitea } from "./kit/gitea.ts";
import { newRepository } from "./kit/repo-team.ts";

setDefaultTimeout(300_000);
const gitea = await startGitea();
afterAll(() => gitea[Symbol.asyncDispose]());
const alice = await gitea.account("alice");

transportContract(async () => {
  const { url } = await newRepository(gitea.url, alice);
  const access = { url, kind: "gitea", token: alice.token } as const;
  const folder = scratchFolder();
  const stores = new Map<object, Database>();
  const hostOf = (replica) => {
    if (!stores.has(replica)) {
      const db = new Database(join(folder, `${stores.size}.sqlite`), MIGRATIONS, console.error);
      db.run("INSERT INTO repos VALUES (?, 'gitea', '', 0)", replica.log.team);
      stores.set(replica, db);
    }
    const db = stores.get(replica);
    return {
      db,
      clones: `${db.path}.clones`,
      replica,
      profile: () => ({ standing: { status: "ACTIVE" }, limits: "unset", readings: [] }),
      isAttended: () => true,
      tellOwner() {},
    };
  };
  return {
    home: { url, relay: `r_${"0".repeat(16)}`, repo: { kind: "gitea", layout: 1, after: 0 } },
    account: { id: (await alice.api("GET", "/user")).id, login: "alice" },
    burst: 4,
    async found(team, first) {
      await new Repo(hostOf({ log: { team } }), access).propose(messageFile(parseEvent(first), undefined));
    },
    connect: (replica) => new RepoLink(hostOf(replica), access),
    async [Symbol.asyncDispose]() {
      for (const db of stores.values()) db.close();
      rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
});

// Gitea stands in for GitHub here, since git's side of the two is one protocol.
test.each([
  ["gitea", false],
  ["github", true],
] as const)("a push for %s sets several refs, and undoes nobody's commit", async (kind, listsRefs) => {
  using proxy = startForgeProxy(gitea.url);
  using stack = new DisposableStack();
  const folder = stack.adopt(scratchFolder(), (path) => rmSync(path, { recursive: true, force: true }));
  const { url } = await newRepository(proxy.url, alice);
  const clone = new Clone(folder, { url, kind, token: alice.token });
  const commit = (message: string, ...parents: string[]) =>
    clone.commit({ parents, author: "alice", message, files: { "a.md": message } });
  const [main, copy] = ["refs/heads/main", "refs/brigade/copies/a"];
  const first = await commit("first");
  const [second, rival] = [await commit("second", first), await commit("rival", first)];

  await clone.push({ refs: [main, copy], to: first }, []);
  await clone.push({ refs: [main], from: first, to: second }, [first]);
  for (const from of [first, undefined]) {
    const failure = await clone.push({ refs: [main], from, to: rival }, [first]).catch(({ body }) => body);
    expect(failure).toMatchObject({ code: "conflict", retryable: true });
  }
  expect(Object.fromEntries(await clone.fetch(main, copy))).toEqual({ [main]: second, [copy]: first });
  expect(proxy.requests.some((request) => request.endsWith("refs?service=git-receive-pack"))).toBe(listsRefs);
});
