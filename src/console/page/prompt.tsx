import type { VNode } from "preact";
import type { Prompt } from "../prompts.ts";
import { post } from "./daemon.ts";
import { useFollowed } from "./live.ts";
import { Dialog, Form } from "./parts.tsx";

/** What a terminal would ask for with a hidden prompt. */
export function TokenPrompt(): VNode | null {
  const [waiting] = useFollowed(() => post<Prompt[]>("/prompts/waiting"), "prompts").data ?? [];
  if (!waiting) return null;
  const answer = (secret?: string): Promise<void> => post("/prompts/answer", { id: waiting.id, secret });
  return (
    <Dialog key={waiting.id} title={waiting.prompt} onClose={() => void answer()}>
      <Form submit="Go on" run={({ secret }) => answer(secret)}>
        <label>
          Token <input name="secret" type="password" required autocomplete="off" />
        </label>
        <p class="muted">The agent that asked does not see it.</p>
      </Form>
    </Dialog>
  );
}
