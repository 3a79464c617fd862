import { type Bundle, MANIFEST } from "../../core/bundle.ts";
import { commitTo } from "../../transport/repo/pages.ts";
import { RepoLink } from "../../transport/repo/repo-link.ts";
import type { Team } from "../team/team.ts";

/** On a repository, lays a bundle out for people to read. Brigade itself takes it from the file that the offer names. */
export async function showBundle(team: Team, { manifest, files }: Bundle): Promise<void> {
  const link = await team.requireLink();
  if (!(link instanceof RepoLink)) return;
  const folder = `agents/${manifest.bot}`;
  const all = [...files, { path: MANIFEST, text: `${JSON.stringify(manifest, null, 2)}\n` }];
  await commitTo(link.repo, folder, async () => ({
    author: team.me.handle,
    message: `Share version ${manifest.bundle_version} of ${manifest.bot}`,
    files: { [folder]: null, ...Object.fromEntries(all.map(({ path, text }) => [`${folder}/${path}`, text])) },
  }));
}
