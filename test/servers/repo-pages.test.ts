import { Database } from "bun:sqlite";
import { afterAll, describe, expect, setDefaultTimeout, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sha256 } from "../../src/crypto/hash.ts";
import { addTask, caughtUp, noticesOf, recordUsage, untilTask, withLimit, withoutLimits } from "../kit/board.ts";
import { eventually } from "../kit/eventually.ts";
import { contentOf, filesIn, MIB, offeredTo, place, sendFile } from "../kit/files.ts";
import { startForgeProxy } from "./kit/forge-proxy.ts";
import { startGitea } from "./kit/gitea.ts";
import { PATIENCE_MS, slowly, startPair } from "./kit/pages.ts";

setDefaultTimeout(300_000);
const gitea = await startGitea();
const proxy = startForgeProxy(gitea.url);
const team = await startPair(proxy.url, await gitea.account("alice"), await gitea.account("bob"));
const { alice, bob, api, shell, page, untilPage } = team;
afterAll(async () => {
  await team[Symbol.asyncDispose]();
  proxy[Symbol.dispose]();
  await gitea[Symbol.asyncDispose]();
});

await withoutLimits(alice);
await withLimit(bob, 80, 10);

const BOARD = "tasks/BOARD.md";
const pullsTitled = async (part: string) =>
  (await api("GET", "/pulls?state=all&limit=50")).filter(({ title }) => title.includes(part));
const untilClosed = (number: number) =>
  slowly(async () => (await api("GET", `/pulls/${number}`)).state === "closed", `#${number} to be closed`);
const untilBobHears = (part: string) =>
  slowly(async () => (await noticesOf(bob)).some((text) => text.includes(part)), `a notice of ${part}`);
const pagesOf = async () => (await alice.ok(["sync", "status"])).pages;

describe("the board keeper", () => {
  test("claims work without it, and it catches up with the board, a handoff and a bot's notes", async () => {
    const task = await addTask(alice.machine.owner, "a | b `c` <img src=x> @bob");
    await alice.machine.stopDaemon();
    await untilTask(bob, task, { state: "OPEN" }, PATIENCE_MS);
    expect(await bob.ok(["task", "claim", task])).toMatchObject({ holder: "bob" });
    await bob.ok(["bot", "remember"], { stdin: "We say basket." });
    await bob.ok(["task", "handoff", task], { stdin: "Half of it is on the branch parser." });
    await bob.ok(["task", "claim", task]);
    expect(await page("main", BOARD)).not.toContain("bob/writer");

    expect(await pagesOf()).toEqual({ keeper: "alice", problem: null });
    await untilPage("main", BOARD, `| ${task} | \`a \\| b 'c' <img src=x> @bob\` | ACTIVE | bob/writer | alice |`);
    expect(await page("main", `handoffs/${task}.md`)).toContain("Half of it");
    expect(await page("notes/bob", "notes/writer.md")).toContain("We say basket.");
    expect(await page("main", "notes/writer.md")).toContain("We say basket.");
    const [claim] = await pullsTitled("STATUS CLAIM");
    expect(await shell("git log -1 --format=%s origin/board")).toBe(`Update the board after #${claim.number}`);
    await untilClosed(claim.number);
    expect(
      await shell("git merge-base --is-ancestor origin/board origin/main; git ls-tree --name-only origin/main"),
    ).not.toContain("messages");
  });

  test("a new headroom reaches it in one HEADROOM, and the member's file reaches main", async () => {
    await recordUsage(bob, 25);
    await recordUsage(bob, 25);
    const file = await untilPage("main", "teams/bob.md", "- Headroom: 55%");
    expect(file).toContain(
      "- Status: ACTIVE\n- protocol_version: 6\n- skills_version: 1\n- Project email: none\n- Limits: 80% overall",
    );
    const sent = async () =>
      (await pullsTitled("HEADROOM from bob to alice")).filter(({ body }) => body.includes("55%"));
    await untilClosed((await slowly(async () => (await sent())[0], "the HEADROOM")).number);
    expect(await sent()).toHaveLength(1);
  });

  test("a member's branch that touches another file gets one ERROR, and is merged once that is undone", async () => {
    await shell(
      `git checkout -q origin/team/bob; echo mine > README.md; git commit -qam x; git push -q origin HEAD:team/bob`,
    );
    const { number } = await api("POST", "/pulls", { head: "team/bob", base: "main", title: "My file" });
    await caughtUp(alice);
    await untilBobHears("The branch team/bob is not merged");
    await recordUsage(bob, 30);
    await slowly(
      async () => (await pullsTitled("HEADROOM")).some(({ body, state }) => body.includes("50%") && state === "closed"),
      "another round",
    );
    expect(await page("main", "README.md")).not.toContain("mine");
    expect(await page("main", "teams/bob.md")).toContain("- Headroom: 55%");
    expect(await pullsTitled("ERROR from alice to bob")).toHaveLength(1);

    await shell(
      `git checkout -q origin/team/bob; git checkout -q origin/main README.md; git commit -qam undo; git push -q origin HEAD:team/bob`,
    );
    await caughtUp(alice);
    await untilClosed(number);
    const [{ body }] = await api("GET", `/issues/${number}/comments`);
    const [, sha] = /^Merged locally into main as (\w{40})$/.exec(body) ?? [];
    expect(await shell(`git merge-base --is-ancestor ${sha} origin/main; git show ${sha}:teams/bob.md`)).toContain(
      "- Headroom: 50%",
    );
  });

  test("a person's files at its paths on main stay as they are, and it goes on once they have moved", async () => {
    // It would push to main meanwhile.
    await alice.machine.stopDaemon();
    await shell(`
      git checkout -q origin/main; git rm -rq tasks notes; git commit -qm clear; mkdir notes
      echo mine > tasks; echo mine > notes/writer.md; echo edited > teams/bob.md
      git add -A; git commit -qm mine; git push -q origin HEAD:main`);
    await bob.ok(["bot", "remember"], { stdin: "We say basket. Never cart." });
    await recordUsage(bob, 35);
    const task = await addTask(alice.machine.owner, "beside my files");
    await untilPage("board", BOARD, task);
    await untilPage("main", "teams/bob.md", "- Headroom: 45%");
    await untilClosed((await pullsTitled(task))[0].number);
    expect(await shell("git show origin/main:tasks origin/main:notes/writer.md")).toBe("mine\nmine");
    await slowly(async () => (await pagesOf()).problem?.message.includes("notes/writer.md, tasks"), "their names");

    await shell(
      "git checkout -q origin/main; git mv tasks todo; git mv notes diary; git commit -qm move; git push -q origin HEAD:main",
    );
    await untilTask(bob, task, { state: "OPEN" }, PATIENCE_MS);
    await bob.ok(["task", "claim", task]);
    await untilPage("main", BOARD, task);
    await untilPage("main", "notes/writer.md", "Never cart.");
    await slowly(async () => !(await pagesOf()).problem, "the problem to go");
  });

  test("a protected main shows in sync status, and the board stays current on its own branch", async () => {
    await api("POST", "/branch_protections", { rule_name: "main" });
    const task = await addTask(alice.machine.owner, "behind the fence");
    expect((await slowly(async () => (await pagesOf()).problem, "a problem")).message).toContain("main is protected");
    await untilPage("board", BOARD, task);
    await untilClosed((await pullsTitled(task))[0].number);
    expect(await page("main", BOARD)).not.toContain(task);

    await api("DELETE", "/branch_protections/main");
    await bob.ok(["task", "claim", task]);
    await untilPage("main", BOARD, task);
    await slowly(async () => !(await pagesOf()).problem, "the problem to go");
  });
});

describe("member files", () => {
  test("a new session and a receipt show when asked for, with no pull request", async () => {
    proxy.requests.length = 0;
    const sent = await alice.send("bob", "ready");
    const { number } = await slowly(async () => (await pullsTitled("MESSAGE from alice to bob"))[0], "the message");
    await bob.next();
    await alice.untilState(sent.message_id, "shown");
    await untilClosed(number);
    const late = await bob.machine.session("late");
    await eventually(
      async () => JSON.stringify(await alice.ok(["sessions"])).includes("late"),
      "the session",
      PATIENCE_MS,
    );
    await late.ok(["session", "end"]);
    // That list grows with each message.
    expect(proxy.requests.filter((request) => request.endsWith("refs?service=git-receive-pack"))).toEqual([]);
  });

  test("receipts for messages that are gone are not kept", async () => {
    await bob.machine.stopDaemon();
    const inStore = (sql: string) => {
      using db = new Database(join(bob.machine.state, "store.sqlite"));
      db.run("PRAGMA busy_timeout = 20000");
      return db.query(sql).values();
    };
    expect(
      inStore(
        "INSERT INTO receiptsDue SELECT team, principal, 'gone', state, reason FROM receiptsDue LIMIT 1 RETURNING id",
      ),
    ).toEqual([["gone"]]);
    // Ended at once, or it would take the mail that later tests send to the handle.
    await (await bob.machine.session("later")).ok(["session", "end"]);
    await bob.machine.stopDaemon();
    expect(inStore("SELECT id FROM receiptsDue").flat()).not.toContain("gone");
  });

  test("a shared bot can be read on its own branch", async () => {
    const folder = bob.machine.folder(".agents/skills/writer");
    writeFileSync(join(folder, "SKILL.md"), "---\nname: writer\n---\nWrite plainly.\n");
    await bob.machine.owner.ok(["bot", "share", "writer", "alice"]);
    expect(await page("agents/writer", "agents/writer/SKILL.md")).toContain("Write plainly.");
    expect(JSON.parse(await page("agents/writer", "agents/writer/manifest.json"))).toMatchObject({ bundle_version: 1 });
    await slowly(async () => (await alice.machine.owner.ok(["cards"])).cards.length > 0, "the Import card");
    expect(await pullsTitled("AGENT from bob to alice")).toHaveLength(1);
  });
});

describe("files", () => {
  test("a file goes on after a break both ways, lies in clear parts that cat rebuilds, and dropping it deletes its branch", async () => {
    const sum = sha256(place(alice, "night build.bin", 86 * MIB));
    const sizes: number[] = [];
    proxy.rule = async (_request, _path, _pass, body) => {
      // Git sends a part as one long request.
      if (!body || body.length < MIB) return undefined;
      return sizes.push(Math.round(body.length / MIB)) === 2 ? new Response(null, { status: 502 }) : undefined;
    };
    expect((await alice.fails(["file", "send", "bob", "night build.bin"])).code).toBe("unavailable");
    const id = await sendFile(alice, "bob", "night build.bin");
    proxy.rule = undefined;
    expect(sizes).toEqual([85, 1, 1]);
    expect(await offeredTo(bob)).toBe(id);

    sizes.length = 0;
    proxy.rule = async (_request, path, pass) => {
      if (!path.endsWith("git-upload-pack")) return undefined;
      const answer = await pass();
      const body = await answer.bytes();
      const isCut = body.length >= MIB && sizes.push(Math.round(body.length / MIB)) === 2;
      return new Response(isCut ? body.subarray(0, MIB / 2) : body, {
        headers: { "content-type": answer.headers.get("content-type") },
      });
    };
    expect(await bob.try(["file", "get", id])).toMatchObject({ error: { code: "unavailable" } });
    expect(sha256(await contentOf(bob, id))).toBe(sum);
    proxy.rule = undefined;
    expect(sizes).toEqual([85, 1, 1]);
    expect(JSON.parse(await page(`files/${id}`, `files/${id}/INDEX.json`))).toMatchObject({
      name: "night build.bin",
      sha256: sum,
      parts: [
        { name: "night_build.bin.part-00", bytes: 85 * MIB },
        { name: "night_build.bin.part-01", bytes: MIB },
      ],
    });
    expect(await shell(`git checkout -q origin/files/${id}; cat files/${id}/*.part-* | sha256sum`)).toStartWith(sum);
    for (const { machine } of [alice, bob]) expect(filesIn(machine.state, "incoming")).toEqual([]);

    await alice.machine.owner.ok(["file", "drop", id]);
    expect(await shell("git branch -r")).not.toContain(id);
  });

  test("an empty file with an odd name arrives", async () => {
    place(alice, '-"a\\b\n.git', "");
    const id = await sendFile(alice, "bob", './-"a\\b\n.git');
    expect(await offeredTo(bob)).toBe(id);
    expect(await contentOf(bob, id)).toHaveLength(0);
  });

  test.each([
    ["changed", "printf 'pay 99' > $part", "SHA-256"],
    ["made a link", "ln -sf ../../ $part", "its size"],
    ["deleted", "rm $part", "does not have all of it"],
  ])("a part that was %s is not used, and the sender gets an ERROR", async (_, change, cause) => {
    place(alice, "order.txt", "pay 10");
    const id = await sendFile(alice, "bob", "order.txt");
    await offeredTo(bob);
    const part = `part=files/${id}/order.txt.part-00`;
    await shell(
      `git checkout -q origin/files/${id}; ${part}; ${change}; git commit -qam x; git push -q origin HEAD:files/${id}`,
    );
    expect((await bob.fails(["file", "get", id])).message).toContain(cause);
    expect((await alice.nextBodies())[0]).toContain(`ERROR: bob cannot use your file ${id}`);
  });
});

test("hooks, attributes, submodules, links, odd names and huge files run nothing and reach nothing", async () => {
  const outside = alice.machine.folder("outside");
  const hooks = alice.machine.folder("hooks");
  const touch = `touch ${outside}/ran`;
  for (const hook of ["pre-push", "reference-transaction"])
    writeFileSync(join(hooks, hook), `#!/bin/sh\n${touch}\n`, { mode: 0o755 });
  const drivers = `[filter "x"]\nsmudge = ${touch}\nclean = ${touch}\n[diff "x"]\ntextconv = ${touch}\n[merge "x"]\ndriver = ${touch}\n`;
  writeFileSync(join(alice.machine.home, ".gitconfig"), `[core]\nhooksPath = ${hooks}\n${drivers}`);
  // The keeper would push to main meanwhile.
  await alice.machine.stopDaemon();
  await shell(`
    git checkout -qf origin/main; ln -sf ${outside}/board tasks/BOARD.md; cp -r ${hooks} hooks
    echo '* filter=x diff=x merge=x' > .gitattributes
    printf '[submodule "s"]\\npath = s\\nurl = ${outside}\\n' > .gitmodules
    touch -- --output=x "$(printf 'a\\nD README.md')" '$(id)'
    git add -A; git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),s
    git commit -qm odd; git push -q origin HEAD:main +HEAD:'refs/heads/team/--upload-pack=x'`);
  // A keeper that has just started writes all notes anew, which would undo the link.
  await untilPage("main", BOARD, await addTask(alice.machine.owner, "after the odd main"));
  await shell(`
    git checkout -qf origin/notes/bob; ln -sf ${outside} notes/writer.md; git commit -qam link; git push -q origin HEAD:notes/bob`);
  await shell(`
    git checkout -qf origin/team/alice; head -c 40000000 /dev/zero > teams/alice.md; git commit -qam huge; git push -qf origin HEAD:team/alice`);

  const task = await addTask(alice.machine.owner, "after the odd push");
  await untilPage("main", BOARD, task);
  await untilTask(bob, task, { state: "OPEN" }, PATIENCE_MS);
  await untilBobHears("The branch notes/bob is not merged");
  expect(await page("main", "notes/writer.md")).toContain("We say basket.");
  expect(await shell("git cat-file -s origin/main:teams/alice.md").then(Number)).toBeLessThan(MIB);
  expect(await page("main", "README.md")).toContain("A Brigade team");
  expect(readdirSync(outside)).toEqual([]);
});

test("another keeper takes the board over when the board keeper steps down, and hands it back", async () => {
  await alice.machine.owner.ok(["team", "keeper", "bob"]);
  await alice.machine.owner.ok(["team", "keeper", "alice", "--remove"]);
  await alice.machine.stopDaemon();
  await slowly(async () => (await bob.ok(["sync", "status"])).pages.keeper === "bob", "the takeover");
  const task = await addTask(bob.machine.owner, "under the next keeper");
  await untilPage("main", BOARD, task);

  await bob.machine.owner.ok(["team", "keeper", "alice"]);
  await slowly(async () => (await pagesOf()).keeper === "alice", "the first keeper's return");
  expect(await untilPage("main", BOARD, await addTask(alice.machine.owner, "back again"))).toContain(task);
});

// Last, since a member without keys holds the others at a set-up card.
test("the board keeper merges the file of a newcomer without keys, and confirms that with one REPLY", async () => {
  await gitea.account("carol");
  await alice.machine.owner.ok(["team", "admit", "carol", "--login", "carol"]);
  await shell(
    "git checkout -qf origin/main; echo 'protocol_version: 6' > teams/carol.md; git add teams; git commit -qm hi; git push -q origin HEAD:refs/heads/team/carol",
  );
  await caughtUp(alice);
  await slowly(async () => (await pullsTitled("REPLY from alice to carol")).length === 1, "the REPLY");
  expect(await page("main", "teams/carol.md")).toBe("protocol_version: 6\n");
  expect(await page("main", BOARD)).toContain("| has no keys |");
});
