import { z } from "zod";
import { BrigadeError } from "../core/errors.ts";
import { shortSession } from "../core/names.ts";
import { loosens, POLICIES } from "../core/policy.ts";
import { plural, quoted } from "../core/quote.ts";
import { table } from "../core/table.ts";
import { deliverWaiting } from "../daemon/mail/deliver.ts";
import { resumeAction, resumeLoops } from "../daemon/mail/loops.ts";
import { EVERYONE } from "../daemon/mail/policies.ts";
import { parseSetting } from "../daemon/owner/settings.ts";
import { prune } from "../daemon/retention.ts";
import type { Team } from "../daemon/team/team.ts";
import type { Call } from "./call.ts";
import { option, requireMember, word } from "./fields.ts";
import { operation } from "./operation.ts";

function subjectOf({ daemon, team }: Call, member: string | undefined, session: string | undefined): string {
  if (!session) return member ? requireMember(team, member).principal : EVERYONE;
  const found = daemon.sessions.find(session);
  if (found?.team === team.id) return found.id;
  throw new BrigadeError(
    "not_found",
    `This team has no session ${quoted(session)} on this machine.`,
    "See: brigade sessions",
  );
}

function scopeOf(team: Team, subject: string): string {
  if (subject === EVERYONE) return "from the team";
  return subject.startsWith("s_") ? `to session ${shortSession(subject)}` : `from ${team.handleOf(subject)}`;
}

const setPolicy = operation({
  name: "policy set",
  summary: "Accept, hold or refuse mail on this machine. An agent can only tighten this",
  access: "routine",
  input: z
    .object({
      policy: z.enum([...POLICIES, "default"]).describe("accept, hold, refuse, or default to remove the rule"),
      member: option(word, "handle", "only for mail from this member"),
      session: option(word, "id", "only for mail to this session"),
    })
    .refine(({ member, session }) => !(member && session), "A rule is for a member or for a session, not both."),
  arguments: ["policy"],
  run({ policy, member, session }, call) {
    const { daemon, team } = call;
    const subject = subjectOf(call, member, session);
    const rules = daemon.policies.of(team.id);
    const scope = scopeOf(team, subject);
    if (policy === "default" || loosens(policy, rules.get(subject), rules.get(EVERYONE)))
      call.needsOwner(`Set mail ${scope} to ${policy}, in team ${quoted(team.row.name)}`);
    daemon.policies.set(team.id, subject, policy === "default" ? undefined : policy);
    deliverWaiting(team);
    return { scope, policy };
  },
  text: ({ scope, policy }) => `Mail ${scope}: ${policy}. What is already held stays so until it is released.`,
});

const listPolicies = operation({
  name: "policy list",
  summary: "Show what this machine accepts, holds and refuses",
  access: "routine",
  input: z.object({}),
  run(_, { daemon, team }) {
    const rules = new Map([[EVERYONE, "accept"], ...daemon.policies.of(team.id)]);
    return { rules: [...rules].map(([subject, policy]) => ({ scope: scopeOf(team, subject), policy })) };
  },
  text: ({ rules }) =>
    table(
      ["MAIL", "POLICY"],
      rules.map(({ scope, policy }) => [scope, policy]),
    ),
});

const resume = operation({
  name: "loop resume",
  summary: "Let conversations that the loop guard stopped go on",
  input: z.object({ session: word.optional(), peer: word.optional() }),
  describe: resumeAction,
  async run(parties, { team }) {
    const resumed = resumeLoops(team, parties);
    await team.settle();
    return { resumed };
  },
  text: ({ resumed }) => `${plural(resumed, "conversation")} may go on.`,
});

const setConfig = operation({
  name: "config set",
  summary: "Change a setting of this machine",
  input: z.object({ key: word.describe("as in `brigade config list`"), value: word.describe("on, off or a number") }),
  arguments: ["key", "value"],
  describe(input) {
    const { key, value } = parseSetting(input.key, input.value);
    const deletes = key === "retention-days" && value !== "off";
    return `Set ${key} to ${value} on this machine${deletes ? ", which deletes older mail and its files" : ""}`;
  },
  async run(input, { daemon }) {
    const setting = parseSetting(input.key, input.value);
    daemon.settings.set(setting.key, setting.value);
    for (const session of daemon.sessions.live()) daemon.wakes.check(session.id);
    if (setting.key === "retention-days") await prune(daemon);
    return setting;
  },
  text: ({ key, value }) => `${key} is ${value}.`,
});

const listConfig = operation({
  name: "config list",
  summary: "Show the settings of this machine",
  access: "routine",
  input: z.object({}),
  run: (_, { daemon }) => ({ settings: daemon.settings.values }),
  text: ({ settings }) => table(["SETTING", "VALUE"], Object.entries(settings)),
});

export const guardOperations = [setPolicy, listPolicies, resume, setConfig, listConfig];
