// Commit statuses, which Gitea's own Actions post too, as `WORKFLOW / JOB (EVENT)`.
import * as z from "zod";
import { listOf, text } from "../api/fields.ts";
import type { Check, CheckState, Forge } from "../api/forge.ts";
import { ForgeError, nothingIf } from "../api/forge-error.ts";
import { actionsOn, jobsBehind } from "./actions.ts";
import { type Client, read, readPages } from "./client.ts";

const STATES: Record<string, CheckState> = {
  success: "passed",
  failure: "failed",
  error: "failed",
  pending: "running",
  skipped: "skipped",
};
const WORKFLOW_PARENTS = [".gitea", ".forgejo", ".github"];
const OTHER_CI = /^(\.woodpecker(\.ya?ml)?|\.drone\.(ya?ml|star|jsonnet)|Jenkinsfile)$/;

/** A name has one latest status, so the name is what tells two apart across pages. */
const Status = z
  .object({ id: z.number(), context: text, status: z.string(), description: text, target_url: text, url: text })
  .transform((status) => ({ ...status, id: status.context, serial: status.id }));
const Statuses = z.object({ sha: z.string(), statuses: listOf(Status) }).transform(({ statuses }) => statuses);

export function checksOn(client: Client): Pick<Forge, "checks" | "hasCi" | "run" | "job" | "rerunFailed"> {
  const { api, at } = client;
  return {
    ...actionsOn(client),
    async checks(commit) {
      // The combined state and the count in the answer are those of one page, so neither is used.
      const { items, total = 0 } = await readPages(Statuses, (paging) =>
        api.repos.repoGetCombinedStatusByRef(...at, encodeURIComponent(commit), paging),
      );
      if (items.length < total)
        throw new ForgeError("unsure", `Gitea counts ${total} checks, but listed ${items.length}. Try again.`);
      const checks = items.sort((one, other) => one.context.localeCompare(other.context)).map(checkOf);
      const jobs = await jobsBehind(
        client,
        commit,
        checks.flatMap(({ url }) => url ?? []),
      );
      return checks.map((check) => {
        const job = jobs.find(({ url }) => url === check.url);
        if (!job?.run) return check;
        // A job tells more than its status, which has no word for queued or cancelled. It never makes a check pass.
        const state =
          job.state === "passed" || (job.state === "skipped" && check.state !== "passed") ? check.state : job.state;
        return { ...check, state, jobId: job.jobId, run: { id: job.run.id, name: check.name.split(" / ")[0] ?? "" } };
      });
    },
    async hasCi(commit) {
      const Names = listOf(z.object({ name: z.string() }).transform(({ name }) => name));
      const top = await read(Names, api.repos.repoGetContentsList(...at, { ref: commit }));
      if (top.some((name) => OTHER_CI.test(name))) return true;
      for (const parent of WORKFLOW_PARENTS.filter((name) => top.includes(name))) {
        const reply = api.repos.repoGetContents(...at, `${parent}/workflows`, { ref: commit });
        if ((await read(Names, reply).catch(nothingIf("notFound")))?.some((name) => /\.ya?ml$/.test(name))) return true;
      }
      return false;
    },
  };
}

function checkOf({ context, status, serial, description, target_url: target, url }: z.infer<typeof Status>): Check {
  return {
    name: context,
    state: STATES[status] ?? "unknown",
    key: `${context}#${serial}`,
    description: description || (STATES[status] ? undefined : status),
    // Actions give their links without a host.
    url: target.startsWith("/") && URL.canParse(target, url) ? new URL(target, url).href : target || undefined,
  };
}
