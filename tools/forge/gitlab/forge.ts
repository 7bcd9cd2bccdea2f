import * as z from "zod";
import { text } from "../api/fields.ts";
import type { Connection, Forge } from "../api/forge.ts";
import { nothingIf } from "../api/forge-error.ts";
import { clientFor, firstOf, read, withId } from "./client.ts";
import { discussions } from "./discussions.ts";
import { issues } from "./issues.ts";
import { mergeMethodsOf, mergeRequests } from "./merge-requests.ts";
import { pipelines } from "./pipelines.ts";

/** The lowest role that may push. */
const DEVELOPER = 30;
/** GitLab has no flag for a prerelease, so the tag must tell. */
const PRERELEASE = /\d[-.]?(?:alpha|beta|rc|pre|dev|next|canary|nightly)/i;

const Member = z.object({ access_level: z.number(), state: text, membership_state: text });
const Release = z.object({ tag_name: z.string(), upcoming_release: z.boolean().nullish() });

export function openGitLab(connection: Connection): Forge {
  const client = clientFor(connection);
  const { api, path, project } = client;
  return {
    ...mergeRequests(client),
    ...discussions(client),
    ...pipelines(client),
    ...issues(client),

    me: async () => (await read(z.object({ username: z.string() }), api.Users.showCurrentUser())).username,

    async repository() {
      const found = await project();
      return { defaultBranch: found.default_branch, url: found.web_url, mergeMethods: mergeMethodsOf(found) };
    },

    async canWrite(login) {
      // The project is read too, so that a 404 below can only be about the member.
      const [[user], { id }] = await Promise.all([
        read(z.array(withId), api.Users.all({ username: login })),
        project(),
      ]);
      if (!user) return false;
      const asked = api.ProjectMembers.show(id, user.id, { includeInherited: true });
      const member = await read(Member, asked).catch(nothingIf("notFound"));
      if (!member || member.access_level < DEVELOPER) return false;
      return [member.state, member.membership_state].every((state) => state === "" || state === "active");
    },

    commitOf: async (ref) => (await read(z.object({ id: z.string() }), api.Commits.show(path, ref))).id,

    async latestRelease() {
      const { items } = await firstOf(100, Release, (paging) => api.ProjectReleases.all(path, paging));
      const tag = items.find((release) => !release.upcoming_release && !PRERELEASE.test(release.tag_name))?.tag_name;
      return tag ? { tag, url: `${(await project()).web_url}/-/releases/${encodeURIComponent(tag)}` } : undefined;
    },
  };
}
