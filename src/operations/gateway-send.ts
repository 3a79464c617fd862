import { BrigadeError } from "../core/errors.ts";
import { type ChannelName, gatewayName, readForm } from "../core/gateway.ts";
import { blockQuoted, quoted } from "../core/quote.ts";
import { isAllowed } from "../daemon/gateway/allowed.ts";
import { outsideOf } from "../daemon/mail/messages.ts";
import type { Draft } from "../daemon/mail/send.ts";
import { channels } from "../gateway/list.ts";
import type { Call } from "./call.ts";
import { credentialIn } from "./screen.ts";

/** The form and the card are both settled at the sender, so it is the sending agent's own owner who is asked. */
export function permitOutside(call: Call, channel: ChannelName, { summary, body, parent }: Draft): void {
  const { to, subject, text, fault } = readForm(body);
  const origin = parent && outsideOf(parent);
  const asker = origin?.channel === channel ? origin.sender : undefined;
  if (fault) throw formError(channel, fault);
  if (to === undefined && !asker) throw formError(channel, "The body does not say whom it is for.");
  if (text.trim() === "") throw formError(channel, "There is no text below the first lines.");
  const person = to === undefined ? asker : channels[channel].person.safeParse(to).data;
  if (!person) throw formError(channel, `${quoted(to?.slice(0, 300) ?? "")} is not one ${channel} address.`);

  const credential = credentialIn(call, [summary, body]);
  const isRoutine = !credential && (person === asker || isAllowed(call.team, channel, person));
  if (isRoutine) return;
  const what = credential ? `what looks like ${credential}` : "a message";
  const heading = `Send ${what} out of team ${quoted(call.team.row.name)}, by ${channel} to ${quoted(person)}`;
  call.needsOwner(`${heading}\n  Subject: ${quoted(subject || summary)}\n${blockQuoted(text)}`);
}

function formError(channel: ChannelName, cause: string): BrigadeError {
  const hint =
    `Nothing was sent. Start the body with the line \`to: ${channels[channel].example}\`, then if you like ` +
    `\`subject: TEXT\`, then your text. Or answer a person: brigade send ${gatewayName(channel)} --reply-to ID`;
  return new BrigadeError("invalid_input", cause, hint);
}
