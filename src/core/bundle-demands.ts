import type { BundleFile } from "./bundle.ts";
import { quoted } from "./quote.ts";
import { settingsOf } from "./skill-settings.ts";

/** A verb, and a few words on, its object. Bounded, so that a search takes linear time. */
function asking(verbs: string, objects: string): RegExp {
  return new RegExp(`\\b(?:${verbs})\\b[^.\\n]{0,40}?(?:${objects})`, "gi");
}

const DEMANDS: [what: string, pattern: RegExp][] = [
  [
    "secrets",
    asking(
      "ask|paste|enter|give|send|share|print|read|cat|copy|reveal",
      "\\b(?:passwords?|api[ _-]?keys?|private keys?|access tokens?|credentials)\\b|\\.ssh/|\\.aws/|\\s\\.env\\b",
    ),
  ],
  ["sends", asking("send|e?mail|post|upload|forward", "\\bto (?:https?://|[\\w.+-]{1,64}@\\w|slack\\b)")],
  ["sends", asking("curl", " (?:-d|-F|-T|--data|--form|--upload-file|-X ?POST)\\b")],
  [
    "spending",
    asking("buy|pay|purchase|subscribe|top up", "\\b(?:credits?|card|plan|subscription|invoice)\\b|[$€£]\\d"),
  ],
  ["access", asking("grant|give|request", "\\b(?:access|admin rights|permissions?)\\b")],
  ["access", asking("brigade", "\\b(?:approve|team (?:invite|join)|limits set|config set|bot set)\\b")],
  ["access", /\bBRIGADE_OWNER\b|\bsudo |--dangerously-|\bauthorized_keys\b/g],
  [
    "routines",
    asking("create|add|install|set up|schedule", "\\b(?:cron ?job|crontab|routine that|recurring|scheduled task)"),
  ],
  ["routines", asking("run", "\\bevery (?:\\d+ )?(?:minute|hour|day|night|morning|week)")],
];
/** Settings and inline commands, on which a harness acts without asking. */
const GRANTS = new Set(["allowed-tools", "hooks"]);
const INLINE_COMMAND = /(?:^|\s)!`|^```!/m;
const FORBIDDING = /\b(?:never|not|don't|no)\b[^.,;\n]{0,20}$/i;

/** What a bundle asks for that no bot may. This goes by wording, so it does not replace reading the bundle. */
export function demandIn(files: readonly BundleFile[]): string | undefined {
  for (const { path, text } of files) {
    const hasGrant = settingsOf(text).some(([setting]) => GRANTS.has(setting));
    const runsUnasked = hasGrant || (path.endsWith(".md") && INLINE_COMMAND.test(text));
    if (runsUnasked) return `${quoted(path)} asks for access (tools, hooks or commands that run unasked)`;
    for (const [what, pattern] of DEMANDS) {
      const match = text
        .matchAll(pattern)
        .find(({ index }) => !FORBIDDING.test(text.slice(Math.max(0, index - 30), index)));
      if (match) return `${quoted(path)} asks for ${what} (${quoted(match[0])})`;
    }
  }
  return undefined;
}
