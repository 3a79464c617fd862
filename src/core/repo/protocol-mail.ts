import { FAULTS } from "../file.ts";
import type { MailContent } from "../mail.ts";
import { timestamp } from "../time.ts";
import { branchErrorText } from "./keeper.ts";

/** The type and the words of mail that one daemon writes to another. `to` is its recipient's handle. */
export function readProtocolMail(
  mail: MailContent,
  to: string,
): { type: string; bot?: string; ref?: string; text: string } | undefined {
  switch (mail.type) {
    case "headroom":
      return { type: "HEADROOM", text: `My headroom is ${mail.headroom}%. It resets at ${timestamp(mail.renewsAt)}.` };
    case "welcome": {
      const text = mail.joined
        ? "I have joined, and pushed my member file."
        : "Your member file is merged. You are on the board.";
      return { type: "REPLY", text };
    }
    case "error":
      return { type: "ERROR", ref: `#${mail.number}`, text: mail.problem };
    case "branch-error":
      return { type: "ERROR", text: branchErrorText(mail.kind, to) };
    case "file-error":
      return { type: "ERROR", text: `I cannot use the file ${mail.id}, because ${FAULTS[mail.fault]}.` };
    case "agent": {
      const text = `Version ${mail.version} of my bot ${mail.bot} is on the branch agents/${mail.bot}.`;
      return { type: mail.version > 1 ? "AGENT-UPDATE" : "AGENT", bot: mail.bot, text };
    }
    case "agent-answer": {
      const what = `version ${mail.version} of your bot ${mail.bot}`;
      return mail.error
        ? { type: "ERROR", text: `I did not apply ${what}: ${mail.error}` }
        : { type: "REPLY", text: `I applied ${what}.` };
    }
    default:
      return undefined;
  }
}
