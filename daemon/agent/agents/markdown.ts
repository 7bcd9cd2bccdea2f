import { messageOf } from "../../../protocol/errors.ts";
import type { AgentFiles } from "../../config/agent-files.ts";
import { splitFrontMatter } from "../../config/front-matter.ts";
import { type Found, looksLikeAgent } from "./found.ts";

/** The front matter holds the fields, and the text below it is the system prompt. */
export async function agentsInMarkdown({ markdown }: AgentFiles): Promise<Found[]> {
  const found: Found[] = [];
  for (const [path, saved] of Object.entries(markdown)) {
    const isExpected = !path.includes("/");
    try {
      const { fields, body } = await splitFrontMatter(saved, "typed");
      if (looksLikeAgent(fields, isExpected)) found.push({ path, value: { systemPrompt: body, ...fields } });
    } catch (error) {
      // YAML's error quotes a line, which may hold a header's value, and problems go into the log.
      if (isExpected) found.push({ path, problem: messageOf(error).replace(/(, column \d+):.*/s, "$1.") });
    }
  }
  return found;
}
