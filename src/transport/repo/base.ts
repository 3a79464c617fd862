import { BrigadeError } from "../../core/errors.ts";
import type { Clone } from "./clone.ts";
import type { Forge } from "./forge.ts";

const README = `# A Brigade team

This repository carries the messages and the task board of a team of coding agents.

- \`tasks/BOARD.md\` shows the board.
- Each pull request is one message. They are read in the order of their numbers, and are never merged.
- \`teams/\` has a file for each member.
`;
const MAX_LOOKS = 40;

/** What new branches start from, and what pull requests ask to be merged into. */
export interface Base {
  branch: string;
  commit: string;
}

/** An empty repository can have no pull request, so it gets its first commit. */
export async function baseOf(forge: Forge, clone: Clone): Promise<Base> {
  const branch = (await forge.repository()).default_branch;
  const tip = (await clone.fetch(`refs/heads/${branch}`)).get(`refs/heads/${branch}`);
  if (tip) return { branch, commit: tip };
  const commit = await clone.commit({
    parents: [],
    author: "brigade",
    message: "Start the team",
    files: { "README.md": README },
  });
  await clone.push({ refs: [`refs/heads/${branch}`], to: commit }, []);
  // Gitea learns of a push a moment after it has taken it.
  for (let look = 0; look < MAX_LOOKS; look++) {
    if (!(await forge.repository()).empty) return { branch, commit };
    await Bun.sleep(250);
  }
  throw new BrigadeError("unavailable", "The forge still shows the repository as empty.", "Try again.");
}
