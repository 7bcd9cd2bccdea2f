import { statSync } from "node:fs";
import { dirname } from "node:path";
import type { Attachment } from "../../../protocol/content/attachments.ts";
import { typedPath } from "../../args/typed-path.ts";
import type { Hearth } from "../../sdk/index.ts";

const MENTION = /(?:^|\s)@(?:"([^"]+)"|(\S+))/g;

/** Reads each `@path` as the model would, so the deny list and size limits hold. One that names nothing is just text. */
export function readMentions(hearth: Hearth, cwd: string, typed: string): Promise<Attachment[]> {
  const names = [...typed.matchAll(MENTION)].flatMap(([, quoted, bare = ""]) => {
    const candidates = quoted ? [quoted] : [bare, bare.replace(/[.,;:!?)]+$/, "")];
    return candidates.find((name) => name && kindOf(typedPath(name, cwd))) ?? [];
  });
  return Promise.all(
    [...new Set(names)].map(async (name) => {
      const path = typedPath(name, cwd);
      const call = { tool: kindOf(path) === "folder" ? "list_dir" : "read_file", input: { path } };
      const [result] = (await hearth.call("tools/run", { cwd: dirname(path), calls: [call] })).results;
      if (!result?.ok) throw new Error(`@${name} cannot be attached, so nothing was sent. ${result?.text}`);
      return { name, text: result.text, images: result.images };
    }),
  );
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}
