/** What the input and output of all harnesses' hooks have in common. */
import { z } from "zod";
import type { Outcome } from "../core/outcome.ts";

export const nativeId = z.string().min(1).max(200);

/** Any tool may have an input of the same name, with any value. */
export const toolText = z.string().optional().catch(undefined);

export function printJson(fields: object): Outcome {
  return { stdout: JSON.stringify(fields), exit: 0 };
}
