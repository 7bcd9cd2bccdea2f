import { plural } from "../../../protocol/text.ts";
import { type Plan, ToolError } from "../../tool.ts";
import { checkLine, judge } from "../reports/checks.ts";
import { type CiSubject, lookAtCi } from "../reports/ci.ts";
import type { ForgeHost } from "../repository/host.ts";
import type { Repository } from "../repository/repository.ts";
import { once, planOf } from "./publish.ts";

export async function ciRerun(repository: Repository, subject: CiSubject, { signal }: ForgeHost): Promise<Plan> {
  const { holder, heading, text, checks } = await lookAtCi(repository, subject);
  const { forge, name } = holder;
  const failed = checks.filter(({ state }) => state === "failed" || state === "cancelled");
  const jobs = failed.filter(({ run }) => run);
  const foreign =
    failed.length > jobs.length ? " A status that another service posted can be run again only there." : "";
  if (jobs.length === 0) throw new ToolError(`There is no failed job to run again. ${heading}: ${text}.${foreign}`);
  return planOf("ci_rerun", repository, {
    summary: `run ${plural(jobs.length, "failed job")} again on ${name}`,
    lines: [heading, ...jobs.map(checkLine)],
    async execute() {
      const lines: string[] = [];
      for (const id of new Set(jobs.flatMap(({ run }) => run?.id ?? []))) {
        const read = async () => (await forge.run(id)).checks;
        const look = () =>
          read().then((now) => (now.some(({ key }) => jobs.some((job) => job.key === key)) ? undefined : now));
        const { found } = await once({ look, send: () => forge.rerunFailed(id).then(read) }, signal);
        lines.push(`Asked for run ${id} again. Read back, it is ${judge(found).text}.`);
      }
      return { text: lines.join("\n") + foreign, outcome: plural(jobs.length, "job") };
    },
  });
}
