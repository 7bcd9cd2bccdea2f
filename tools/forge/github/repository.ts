import * as z from "zod";
import { text } from "../api/fields.ts";
import type { Forge } from "../api/forge.ts";
import { ForgeError, forgeErrorIn, nothingIf } from "../api/forge-error.ts";
import { type Client, pageInfo } from "./client.ts";

/** GitHub tells which methods are allowed only to those who may push. */
const repository = z.object({
  default_branch: z.string(),
  html_url: z.string(),
  allow_merge_commit: z.boolean().default(true),
  allow_squash_merge: z.boolean().default(true),
  allow_rebase_merge: z.boolean().default(true),
});

const LABELS = `query($owner: String!, $name: String!, $cursor: String) {
  repository(owner: $owner, name: $name) { labels(first: 100, after: $cursor) {
    pageInfo { hasNextPage endCursor }
    nodes { name description issues(states: OPEN) { totalCount } }
  } }
}`;
const label = z
  .object({ name: z.string(), description: text, issues: z.object({ totalCount: z.number() }) })
  .transform(({ issues, ...rest }) => ({ ...rest, open: issues.totalCount }));
const labels = z
  .object({ repository: z.object({ labels: z.object({ pageInfo, nodes: z.array(label) }) }) })
  .transform((data) => data.repository.labels);

export function repositoryOn(
  client: Client,
): Pick<Forge, "me" | "repository" | "canWrite" | "commitOf" | "latestRelease" | "labels"> {
  const { owner, name } = client;
  return {
    me: async () => (await client.call("GET /user", {}, z.object({ login: z.string() }))).login,

    async repository() {
      const got = await client.call(`GET ${client.root}`, {}, repository);
      const allowed = { merge: got.allow_merge_commit, squash: got.allow_squash_merge, rebase: got.allow_rebase_merge };
      const mergeMethods = (["merge", "squash", "rebase"] as const).filter((method) => allowed[method]);
      return { defaultBranch: got.default_branch, url: got.html_url, mergeMethods };
    },

    async canWrite(login) {
      const got = await client
        .call("GET collaborators/{login}/permission", { login }, z.object({ permission: z.string() }))
        .catch(nothingIf("notFound"));
      return got?.permission === "admin" || got?.permission === "write";
    },

    async commitOf(ref) {
      try {
        return (await client.call("GET commits/{ref}", { ref, per_page: 1 }, z.object({ sha: z.string() }))).sha;
      } catch (error) {
        if (forgeErrorIn(error)?.facts.status !== 422) throw error;
        throw new ForgeError("notFound", `${owner}/${name} has no branch, tag or commit ${ref}. Is it pushed?`);
      }
    },

    async latestRelease() {
      const got = await client
        .call("GET releases/latest", {}, z.object({ tag_name: z.string(), html_url: z.string() }))
        .catch(nothingIf("notFound"));
      // A repository that is missing gives the same 404 as one with no release.
      if (!got) await client.call(`GET ${client.root}`, {}, repository);
      return got && { tag: got.tag_name, url: got.html_url };
    },

    labels: () => client.nodes((cursor) => client.graph(LABELS, { owner, name, cursor }, labels)),
  };
}
