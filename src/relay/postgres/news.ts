import { z } from "zod";
import { parseJson } from "../../core/json.ts";
import type { News } from "../store.ts";

export const CHANNEL = "brigade";
export const ANYTHING: News = { state: true, mailFor: "anyone", slotsOf: "anyone" };
/** A notification holds 8,000 bytes. */
const MAX_NAMED = 150;

const devices = z.union([z.literal("anyone"), z.array(z.string())]);
const newsSchema = z.object({ state: z.boolean(), mailFor: devices, slotsOf: devices });

interface Notification {
  node: string;
  team: string;
  /** Counts the team's notifications, so that one that was missed shows. */
  revision: number;
  news: News;
}

/** Undefined if there is nothing to tell. */
export function encodeNews({ state, mailFor, slotsOf }: News): string | undefined {
  if (!state && mailFor.length === 0 && slotsOf.length === 0) return undefined;
  const brief = (named: News["mailFor"]): News["mailFor"] => (named.length > MAX_NAMED ? "anyone" : named);
  return JSON.stringify({ state, mailFor: brief(mailFor), slotsOf: brief(slotsOf) });
}

/** Any user of the database can notify, so what is not ours is passed over. */
export function decodeNotification(payload: string): Notification | undefined {
  const [node = "", team = "", revision = "", news = ""] = payload.split(" ");
  const parsed = parseJson(newsSchema, news);
  return parsed && /^\d{1,15}$/.test(revision) ? { node, team, revision: Number(revision), news: parsed } : undefined;
}
