import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { oneLine } from "../../protocol/text.ts";
import { linesWithin } from "../../tools/budget.ts";
import { type Briefing, briefing } from "../agent/prompt/briefing.ts";
import { switchOf } from "../config/front-matter.ts";
import { type Found, findMarkdown, unusedFields, type Where } from "./markdown-files.ts";

const LONGEST_DESCRIPTION = 1024;
const LONGEST_LIST = 16_000;

const Switch = z.string().transform(switchOf).pipe(z.boolean("give true or false"));
const Fields = z.looseObject({
  name: z.string().trim().max(64).optional(),
  description: z.string("say what the skill is for").trim().min(1, "say what the skill is for"),
  when_to_use: z.string().optional(),
  "argument-hint": z.string().optional().catch(undefined),
  "disable-model-invocation": Switch.optional(),
  "user-invocable": Switch.optional(),
});

export type Skill = Found<z.infer<typeof Fields>>["files"][number] & {
  /** What the model is told of it. */
  told: "all" | "name" | "nothing";
  isCommand: boolean;
};

/** `unused` is what the skills say that has no effect here. */
export async function findSkills(
  where: Where,
): Promise<{ files: Skill[]; problems: Found<unknown>["problems"]; unused: string[] }> {
  const filesAt = (folder: string, name: string) =>
    [{ name: name.normalize(), path: join(folder, "SKILL.md") }].filter(({ path }) => existsSync(path));
  const kind = { folder: "skills", parents: [".agents", ".claude"], isInCodex: true as const, filesAt, fields: Fields };
  const { files, problems } = await findMarkdown(kind, where);
  const { otherTools = false } = where.settings;
  const reachOf =
    otherTools && files.length > 0
      ? await (await import("./skill-switches.ts")).skillSwitches(where, problems)
      : undefined;
  const skills: Skill[] = [];
  for (const file of files) {
    const { fields, path } = file;
    const reach = await reachOf?.({ name: fields.name || file.name, path });
    if (reach === "off") continue;
    const isHidden = fields["disable-model-invocation"] || reach === "user-invocable-only";
    const told = isHidden ? "nothing" : reach === "name-only" ? "name" : "all";
    skills.push({ ...file, told, isCommand: otherTools && fields["user-invocable"] !== false });
  }
  return { files: skills, problems, unused: otherTools ? skills.flatMap(unusedFields) : [] };
}

/** Only what a skill is for. The model reads the rest when a task calls for it. */
export async function skillsBriefing(where: Where): Promise<Briefing> {
  const { files, problems, unused } = await findSkills(where);
  const all = files
    .filter(({ told }) => told !== "nothing")
    .map(({ name, path, fields, told }) => {
      const about = oneLine([fields.description, fields.when_to_use].filter(Boolean).join(" "), LONGEST_DESCRIPTION);
      return `- ${oneLine(fields.name || name, 64)} (${path})${told === "all" ? `: ${about}` : ""}`;
    });
  const lines = linesWithin(all, LONGEST_LIST);
  const warnings = [...problems.map(({ text }) => text), ...unused];
  if (lines.length < all.length)
    warnings.push(`Only ${lines.length} of ${all.length} skills fit in 16,000 characters. Shorten their descriptions.`);
  const intro = "When a task fits one of these, first read its file and follow it. Paths in it start from its folder.";
  return briefing("skills", all.length > 0 ? [intro, ...lines].join("\n") : "", warnings.join("\n") || undefined);
}
