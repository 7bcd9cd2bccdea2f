import type { Attachment } from "../../protocol/content/attachments.ts";
import type { Hearth } from "../sdk/index.ts";

/** Reads each `@server:uri`. A text with none costs no request. */
export async function readResources(
  hearth: Hearth,
  cwd: () => string | Promise<string>,
  text: string,
): Promise<Attachment[]> {
  if (hearth.info.role !== "user" || !/(?:^|\s)@"?[\w-]+:\S/.test(text)) return [];
  return (await hearth.call("mcp/attach", { cwd: await cwd(), text })).attachments;
}
