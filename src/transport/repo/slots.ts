import { type Event, parseEvent } from "../../core/event.ts";
import { parseJson } from "../../core/json.ts";
import { activeMembers, devicesOf, memberCalled } from "../../core/membership.ts";
import { slotContent } from "../../core/presence.ts";
import { embedded } from "../../core/repo/markdown.ts";
import { memberBranch, memberFile, memberPath } from "../../core/repo/member-file.ts";
import type { Page } from "../transport.ts";
import { commitTo } from "./pages.ts";
import type { Repo } from "./repo.ts";

const TEAM_BRANCHES = "refs/heads/team/";
/** They come with the same request, and show the board keeper that there is something to merge. */
const NOTES_BRANCHES = "refs/heads/notes/";

/** Each device's slot rides in its member's file, on that member's own branch. */
export class Slots {
  /** The commit of each member's branch that has been handed over. */
  readonly #handed = new Map<string, string>();

  constructor(private readonly repo: Repo) {}

  /** The slots that changed. Whoever calls this hands them over only after reading the pull requests up to now. */
  async fetch(): Promise<{ presence: Page["presence"]; handed(): void }> {
    const { clone, replica } = this.repo;
    const tips = await clone.fetch(TEAM_BRANCHES, NOTES_BRANCHES);
    const presence: Page["presence"] = [];
    const read = new Map<string, string>();
    for (const { handle } of replica.log.membership ? activeMembers(replica.log.membership) : []) {
      const tip = tips.get(TEAM_BRANCHES + handle);
      if (!tip || this.#handed.get(handle) === tip) continue;
      read.set(handle, tip);
      // Nothing here tells whether a device is running, so its sessions count as of their last start or end.
      for (const { author, text } of await this.#slotsAt(tip, handle))
        presence.push({ device: author, online: true, slot: text });
    }
    return { presence, handed: () => read.forEach((tip, handle) => void this.#handed.set(handle, tip)) };
  }

  async put(event: Event): Promise<void> {
    const { replica, host } = this.repo;
    const { body } = event;
    const team = replica.log.membership;
    const handle = team?.members[team.devices[event.author]?.member ?? ""]?.handle;
    const content =
      body.kind === "slot" && "clear" in body.content ? parseJson(slotContent, body.content.clear) : undefined;
    if (!team || !handle || !content) throw new Error("A slot on a repository is a member's, and in clear.");
    await commitTo(this.repo, memberBranch(handle), async (tip) => {
      const held = tip ? await this.#slotsAt(tip, handle) : [];
      const slots = [event, ...held.filter(({ author }) => author !== event.author)].map(({ text }) => text);
      return {
        author: handle,
        message: `Update the status of ${handle}`,
        files: { [memberPath(handle)]: memberFile(handle, host.profile(), content, slots) },
      };
    });
  }

  /** The first slot in the file of each of the member's own devices. Anyone with write access can have put more there. */
  async #slotsAt(commit: string, handle: string): Promise<Event[]> {
    const { clone, replica } = this.repo;
    const page = (await clone.read(commit, memberPath(handle))) ?? "";
    const events = embedded(page).flatMap((text) => parseEvent(text) ?? []);
    const team = replica.log.membership;
    const member = team && memberCalled(team, handle);
    const devices = member ? devicesOf(team, member.principal) : [];
    return devices.flatMap(({ id }) => events.find(({ author }) => author === id) ?? []);
  }
}
