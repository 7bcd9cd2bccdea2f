import * as z from "zod";
import { listOf } from "../api/fields.ts";
import type { Forge, MergeMethod } from "../api/forge.ts";
import { ForgeError, nothingIf } from "../api/forge-error.ts";
import { type Client, isSame, login, type Reply, read } from "./client.ts";

const WRITING = ["write", "admin", "owner"];

const Repository = z.object({
  default_branch: z.string(),
  html_url: z.string(),
  default_merge_style: z.string().optional(),
  allow_merge_commits: z.boolean().optional(),
  allow_squash_merge: z.boolean().optional(),
  allow_rebase: z.boolean().optional(),
});
const Team = z.object({
  id: z.number(),
  permission: z.string(),
  units_map: z.record(z.string(), z.string()).nullish(),
});

export function repositoryOn(client: Client): Pick<Forge, "repository" | "canWrite" | "commitOf" | "latestRelease"> {
  const { api, at } = client;
  return {
    async repository() {
      const found = await read(Repository, api.repos.repoGet(...at));
      const allowed = {
        merge: found.allow_merge_commits,
        squash: found.allow_squash_merge,
        rebase: found.allow_rebase,
      };
      const isDefault = (method: MergeMethod): number => Number(method === found.default_merge_style);
      const mergeMethods = (["merge", "squash", "rebase"] as const)
        .filter((method) => allowed[method])
        .sort((one, other) => isDefault(other) - isDefault(one));
      return { defaultBranch: found.default_branch, url: found.html_url, mergeMethods };
    },
    canWrite: (name) => canWrite(client, name),
    async commitOf(ref) {
      const bare = { stat: false, files: false, verification: false };
      const reply = api.repos.repoGetSingleCommit(...at, encodeURIComponent(ref), bare);
      return (await read(z.object({ sha: z.string() }), reply)).sha;
    },
    async latestRelease() {
      const Release = z.object({ tag_name: z.string(), html_url: z.string() });
      const release = await read(Release, api.repos.repoGetLatestRelease(...at)).catch(nothingIf("notFound"));
      // A repository that is not there gives the same answer as one with no release.
      if (!release) await api.repos.repoGet(...at);
      return release && { tag: release.tag_name, url: release.html_url };
    },
  };
}

/**
 * Only an administrator may ask for another's permission, and the answer leaves out what a team grants by unit. Anybody
 * may list the possible assignees: all who can push, and in an organisation also teams that cannot.
 */
async function canWrite({ api, at, path }: Client, name: string): Promise<boolean> {
  const assignees = await read(listOf(login), api.repos.repoGetAssignees(...at));
  if (!name || !assignees.some((assignee) => isSame(assignee, name))) return false;
  const [owner] = at;
  const user = encodeURIComponent(name);
  const granted = await read(z.object({ permission: z.string() }), api.repos.repoGetRepoPermissions(...at, user)).catch(
    nothingIf("forbidden"),
  );
  if (granted && WRITING.includes(granted.permission)) return true;

  const teams = await read(listOf(Team), api.repos.repoListTeams(...at)).catch((error: unknown) => {
    // 405 says that the owner is a person.
    if (error instanceof ForgeError && error.facts.status === 405) return [];
    throw error;
  });
  const pushes = ({ permission, units_map: units }: z.infer<typeof Team>): boolean =>
    WRITING.includes(units?.["repo.code"] ?? permission);
  if (teams.every(pushes)) return true;

  // To anybody outside an organisation, its hidden members look like strangers.
  const isInside = (await read(listOf(Team), api.orgs.orgListTeams(owner)).catch(nothingIf("forbidden"))) !== undefined;
  if (isInside) {
    if ((await exists(api.orgs.orgIsMember(owner, user))) === false) return true;
    const memberships = await Promise.all(
      teams.map(async (team) => ({
        pushes: pushes(team),
        isIn: await exists(api.teams.orgListTeamMember(team.id, user)),
      })),
    );
    if (memberships.some((team) => team.pushes && team.isIn)) return true;
    if (memberships.every((team) => team.pushes || team.isIn === false)) return true;
    if (granted && memberships.every((team) => !team.pushes || team.isIn === false)) return false;
  }
  const standing = await read(z.object({ is_owner: z.boolean() }), api.users.orgGetUserPermissions(user, owner)).catch(
    nothingIf("forbidden", "notFound"),
  );
  if (standing?.is_owner) return true;
  throw new ForgeError(
    "forbidden",
    `Gitea does not tell this token whether ${name} may push to ${path}. It tells an owner of the organisation, and those who share a team with ${name}.`,
  );
}

/** Undefined if the token may not know. */
function exists(reply: Reply): Promise<boolean | undefined> {
  return reply
    .then(
      () => true,
      (error: unknown) => nothingIf("notFound")(error) ?? false,
    )
    .catch(nothingIf("forbidden"));
}
