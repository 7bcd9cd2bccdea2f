import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import type { Attachment } from "../../protocol/content/attachments.ts";
import { looksLikePath, mentionsIn, outsideCode } from "../../protocol/content/mentions.ts";
import type { Hearth, Params } from "../sdk/index.ts";
import { typedPath } from "./typed-path.ts";

interface Mentioned {
  attachments: Attachment[];
  /** Those that name something which cannot be attached. */
  refused: { name: string; reason: string }[];
  /** A sentence for each that is meant as a file and names none. */
  warnings: string[];
}

/** Reads each `@path` as the model would, so the deny list and size limits hold. One that names nothing is just text. */
export async function readMentions(
  hearth: Hearth,
  cwd: string,
  typed: string,
  heldTo?: Params<"tools/run">["heldTo"],
): Promise<Mentioned> {
  // An ellipsis without its last dots would name the folder.
  const names = mentionsIn(typed).flatMap(
    (forms) => forms.find((name, index) => (index === 0 || name !== ".") && kindOf(typedPath(name, cwd))) ?? [],
  );
  const warnings = mistyped(cwd, typed).map((name) => `There is no ${name}, so @${name} attaches nothing.`);
  const mentioned: Mentioned = { attachments: [], refused: [], warnings };
  for (const name of new Set(names)) {
    const path = typedPath(name, cwd);
    const calls = [{ tool: kindOf(path) === "folder" ? "list_dir" : "read_file", input: { path } }];
    const [result] = (await hearth.call("tools/run", { cwd: dirname(path), calls, heldTo })).results;
    if (result?.ok) mentioned.attachments.push({ name, text: result.text, images: result.images });
    else mentioned.refused.push({ name, reason: (result?.details?.denied ? result.outcome : result?.text) ?? "" });
  }
  return mentioned;
}

/** A mention is meant as a file by its ending or its first folder, unless that is also a scope of packages. */
function mistyped(cwd: string, typed: string): string[] {
  const exists = (name: string): boolean => existsSync(typedPath(name, cwd));
  const isMeant = (name: string): boolean => {
    const [, first] = /^([^/:]+)\//.exec(name) ?? [];
    if (first === undefined) return looksLikePath(name);
    return first !== "types" && !exists(`node_modules/@${first}`) && (looksLikePath(name) || exists(first));
  };
  const missing = mentionsIn(outsideCode(typed)).flatMap((names) => (names.some(exists) ? [] : names.slice(-1)));
  return [...new Set(missing.filter(isMeant))];
}

function kindOf(path: string): "file" | "folder" | undefined {
  try {
    return statSync(path).isDirectory() ? "folder" : "file";
  } catch {
    return undefined;
  }
}
