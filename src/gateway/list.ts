import type { ChannelName } from "../core/gateway.ts";
import type { ChannelEntry } from "./channel.ts";
import { email } from "./email/entry.ts";
import { slack } from "./slack/entry.ts";

export const channels: Record<ChannelName, ChannelEntry> = { email, slack };
