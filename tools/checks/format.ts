import * as z from "zod";
import { plural } from "../../protocol/text.ts";
import type { Place } from "../folder.ts";
import { defineTool, type Plan, type ToolContext, ToolError } from "../tool.ts";
import { describeReports, fewAtOnce } from "./check.ts";
import { type Formatting, formattingOf } from "./formatter.ts";
import type { CheckHost } from "./host.ts";
import { stagedFiles } from "./staged-files.ts";
import { filesAt } from "./targets.ts";

const LISTED_FILES = 50;

export const format = defineTool({
  name: "format",
  args: ["path..."],
  partOf: "edit_file",
  description: "Run the project's formatters on a file or folder.",
  level: "write",
  input: z.strictObject({ path: z.string().min(1).default(".") }),
  async prepare({ path }, context: ToolContext<CheckHost>) {
    const place = context.folder.locate(path);
    const formatting = await formattingOf(context.project(), context);
    const places = await filesAt(place, context, formatting.appliesTo);
    if (places.length === 0) throw new ToolError(`No formatter applies to ${place.shown}. The op init proposes some.`);
    return plan(`format ${place.shown}`, places, formatting, context);
  },
});

export const formatStaged = defineTool({
  name: "format_staged",
  partOf: "edit_file",
  description: "The same for files staged in git. It formats their working copies, and stages nothing.",
  level: "write",
  input: z.strictObject({}),
  async prepare(_input, context: ToolContext<CheckHost>) {
    const formatting = await formattingOf(context.project(), context);
    const places = (await stagedFiles(context)).map(({ place }) => place).filter(formatting.appliesTo);
    return plan("format the staged files", places, formatting, context);
  },
});

async function plan(
  summary: string,
  places: Place[],
  formatting: Formatting,
  context: ToolContext<CheckHost>,
): Promise<Plan> {
  const { files } = context;
  context.requireWritable("format", summary);
  const results = await fewAtOnce(places, async (place) => {
    const before = files.read(place);
    if (!before) throw new ToolError(`${place.shown} does not exist.`);
    const { formatted, reports } = await formatting.apply(place, before);
    return { reports, changes: formatted.equals(before) ? [] : [{ place, before, after: formatted }] };
  });
  const reports = results.flatMap((result) => result.reports);
  if (reports.some(({ outcome }) => outcome.status !== "ok")) {
    throw new ToolError(
      ["Nothing was formatted, because a formatter was skipped.", ...describeReports(reports)].join("\n"),
    );
  }
  const changes = results.flatMap((result) => result.changes);
  const outcome = `${changes.length} of ${plural(places.length, "file")} changed`;
  const names = changes.slice(0, LISTED_FILES).map(({ place }) => place.shown);
  const text = [`Formatted: ${outcome}.`, ...names, ...(changes.length > LISTED_FILES ? ["…"] : [])].join("\n");
  return {
    summary,
    changes,
    isFormatted: true,
    execute: () => ({ text, outcome, details: { counts: { files: places.length } } }),
  };
}
