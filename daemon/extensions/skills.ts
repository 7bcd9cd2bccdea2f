import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { oneLine } from "../../protocol/text.ts";
import { linesWithin } from "../../tools/budget.ts";
import { type Briefing, briefing } from "../agent/prompt/briefing.ts";
import { type Found, findMarkdown, type Where } from "./markdown-files.ts";

const LONGEST_DESCRIPTION = 1024;
const LONGEST_LIST = 16_000;

const Fields = z.object({
  name: z.string().trim().max(64).optional(),
  description: z.string("say what the skill is for").trim().min(1, "say what the skill is for"),
});

export function findSkills(where: Where): Promise<Found<z.infer<typeof Fields>>> {
  const filesAt = (folder: string, name: string) =>
    [{ name, path: join(folder, "SKILL.md") }].filter(({ path }) => existsSync(path));
  return findMarkdown({ folder: "skills", parents: [".agents", ".claude"], filesAt, fields: Fields }, where);
}

/** Only what a skill is for. The model reads the rest when a task calls for it. */
export async function skillsBriefing(where: Where): Promise<Briefing> {
  const { files, problems } = await findSkills(where);
  const all = files.map(
    ({ name, path, fields }) =>
      `- ${oneLine(fields.name || name, 64)} (${path}): ${oneLine(fields.description, LONGEST_DESCRIPTION)}`,
  );
  const lines = linesWithin(all, LONGEST_LIST);
  const warnings = problems.map(({ text }) => text);
  if (lines.length < all.length)
    warnings.push(`Only ${lines.length} of ${all.length} skills fit in 16,000 characters. Shorten their descriptions.`);
  const intro = "When a task fits one of these, first read its file and follow it. Paths in it start from its folder.";
  return briefing("skills", all.length > 0 ? [intro, ...lines].join("\n") : "", warnings.join("\n") || undefined);
}
