import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import { readWhole } from "../changes/overlay.ts";
import type { Place } from "../folder.ts";
import { explainFailure } from "../results.ts";
import { defineTool, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { type Check, describeReports, fewAtOnce, type Outcome, type Report } from "./check.ts";
import { checksOf } from "./checks.ts";
import type { CheckHost } from "./host.ts";
import { isAsStaged, stagedFiles } from "./staged-files.ts";
import { filesAt } from "./targets.ts";

export const validate = defineTool({
  name: "validate",
  args: ["path..."],
  partOf: "edit_file",
  description: "Run the checks on a file or folder. These are the syntax check and the project's validators.",
  level: "read",
  input: z.strictObject({ path: z.string().min(1).default(".") }),
  prepare({ path }, host: ToolContext<CheckHost>) {
    const place = host.folder.locate(path);
    return {
      summary: `validate ${place.shown}`,
      async execute() {
        const checks = await checksOf(host.project(), host);
        const places = await filesAt(place, host, (file) => checks.some((check) => check.appliesTo(file)));
        if (places.length === 0) throw new ToolError(`No check applies to ${place.shown}. The op init proposes some.`);
        return summarize(places, await runChecks(checks, places, host));
      },
    };
  },
});

export const validateStaged = defineTool({
  name: "validate_staged",
  partOf: "edit_file",
  description: "Check the files staged in git. It fails for a file whose working copy is not what is staged.",
  level: "read",
  input: z.strictObject({}),
  prepare: (_input, host: ToolContext<CheckHost>) => ({
    summary: "validate the staged files",
    async execute() {
      const checks = await checksOf(host.project(), host);
      const staged = (await stagedFiles(host)).filter(({ place }) => checks.some((check) => check.appliesTo(place)));
      const places = staged.map(({ place }) => place);
      const reports = await runChecks(checks, places, host);
      for (const file of staged) {
        const bytes = contentOf(file.place);
        if (typeof bytes === "string" || isAsStaged(bytes, file)) continue;
        const reason = "only the working copy was checked, and it differs from what is staged";
        reports.push({ name: "staged content", place: file.place, outcome: { status: "skipped", reason } });
      }
      return summarize(places, reports);
    },
  }),
});

function runChecks(checks: Check[], places: Place[], { signal }: CheckHost): Promise<Report[]> {
  const trials = checks.flatMap((check) =>
    places
      .filter((place) => check.appliesTo(place))
      .slice(0, check.reads === "project" ? 1 : undefined)
      .map((place) => ({ check, place })),
  );
  return fewAtOnce(trials, async ({ check, place }) => {
    signal.throwIfAborted();
    const bytes = contentOf(place);
    const outcome: Outcome =
      typeof bytes === "string" ? { status: "skipped", reason: bytes } : await check.run({ place, bytes });
    return { name: check.name, place, outcome, isOfProject: check.reads === "project" };
  });
}

/** The file's bytes, or why they cannot be had. */
function contentOf(place: Place): Buffer | string {
  try {
    return readWhole(place) ?? "it does not exist";
  } catch (error) {
    return explainFailure(error);
  }
}

function summarize(places: Place[], reports: Report[]): ToolOutput {
  const count = (status: Outcome["status"]): number =>
    reports.filter(({ outcome }) => outcome.status === status).length;
  const outcome = `${count("ok")} ok, ${plural(count("finding"), "finding")}, ${count("skipped")} skipped`;
  const text = [`Checked ${plural(places.length, "file")}: ${outcome}.`, ...describeReports(reports)].join("\n");
  const counts = { files: places.length, passed: count("ok"), failed: count("finding"), skipped: count("skipped") };
  return { text, outcome, ok: count("ok") === reports.length, details: { counts } };
}
