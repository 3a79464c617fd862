import { z } from "zod";
import { BrigadeError, type ErrorCode, EXIT_CODES } from "../core/errors.ts";
import type { Questions } from "../ipc/protocol.ts";

type AnswerTo<Kind extends keyof Questions> = Questions[Kind]["answer"];

const ANSWERS: { [Kind in keyof Questions]: z.ZodType<AnswerTo<Kind>> } = {
  terminal: z.object({ attached: z.boolean(), interactive: z.boolean() }),
  read: z.string(),
  open: z.object({ path: z.string(), bytes: z.int().min(0) }),
  chunk: z.literal(true),
  forgeTokens: z.array(z.string()),
  browse: z.literal(true),
  secret: z.string(),
  choose: z.string(),
};

const failure = z.object({
  code: z.enum(Object.keys(EXIT_CODES) as ErrorCode[]),
  message: z.string(),
  hint: z.string(),
  retryable: z.boolean(),
});

/** What a caller replied to a question of the daemon's. It throws if the caller failed, or made no sense. */
export function answerIn<Kind extends keyof Questions>(reply: unknown, kind: Kind): AnswerTo<Kind> {
  const { answer, failed } = Object(reply);
  const error = failed && failure.safeParse(failed).data;
  if (error) throw BrigadeError.from(error);
  const { success, data } = ANSWERS[kind].safeParse(answer);
  if (success) return data;
  throw new BrigadeError("usage", `The answer to the question "${kind}" is malformed.`, "Use the `brigade` command.");
}
