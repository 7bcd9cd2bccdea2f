import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { messageOf } from "../../../protocol/errors.ts";
import { head } from "../../../protocol/text.ts";
import { readWhole } from "../../../tools/changes/overlay.ts";
import { contains, realPathOf } from "../../../tools/folder.ts";
import { shellName } from "../../../tools/system-shell.ts";
import { decodeText } from "../../../tools/text/encoding.ts";
import { projectFolders } from "../../config/files/project.ts";

const INSTRUCTION_FILES = ["HEARTH.md", "AGENTS.md", "CLAUDE.md"];
const LONGEST_INSTRUCTIONS = 40_000;
const SYSTEM_NAMES: Record<string, string> = { darwin: "macOS", linux: "Linux", win32: "Windows" };

/** One thing that the model is told about where it works. It holds no date or id, so it changes only with the facts. */
export interface Briefing {
  topic: string;
  /** Empty if there is nothing to tell. */
  text: string;
  digest: string;
  warning?: string;
}

export function briefings(cwd: string, home: string, env: Env): Briefing[] {
  const system = SYSTEM_NAMES[process.platform] ?? process.platform;
  const folders = projectFolders(cwd);
  const folder = existsSync(cwd) ? cwd : `${cwd} (it no longer exists)`;
  return [
    briefing("environment", `Working folder: ${folder}\nSystem: ${system}\nShell: ${shellName(env)}`),
    instructions("user's instructions", [home]),
    instructions("project's instructions", folders, folders.at(-1)),
  ];
}

export function briefing(topic: string, text: string, warning?: string): Briefing {
  return { topic, text, digest: hash("sha256", text).slice(0, 16), warning };
}

/** `folders` are nearest first, and share the room in that order. The nearest file is told last. */
function instructions(topic: string, folders: string[], confinedTo?: string): Briefing {
  const parts: string[] = [];
  const warnings: string[] = [];
  let room = LONGEST_INSTRUCTIONS;
  for (const { path, text, problem } of folders.flatMap((folder) => instructionsIn(folder, confinedTo) ?? [])) {
    if (!text || room === 0) {
      warnings.push(`Left out ${path}: ${problem ?? "nearer instructions take all of the 40,000 characters"}`);
      continue;
    }
    const cut = text.length > room && `Only the first ${room.toLocaleString("en")} characters of ${path} are used.`;
    parts.unshift(`From ${path}:\n\n${head(text, room)}${cut ? `\n\n[${cut}]` : ""}`);
    if (cut) warnings.push(cut);
    room = Math.max(0, room - text.length);
  }
  return briefing(topic, parts.join("\n\n"), warnings.join("\n") || undefined);
}

/** A folder's first file that is not blank. `confinedTo` keeps a repository from linking it to a private file. */
function instructionsIn(
  folder: string,
  confinedTo?: string,
): { path: string; text?: string; problem?: string } | undefined {
  for (const path of INSTRUCTION_FILES.map((name) => join(folder, name)).filter((each) => existsSync(each))) {
    try {
      const real = realPathOf(path);
      if (confinedTo && !contains(confinedTo, real)) throw new Error("it is a link to a file outside the project");
      const text = decodeText(readWhole({ real, shown: path }) ?? Buffer.alloc(0))
        .replaceAll("\r\n", "\n")
        .trim();
      if (text) return { path, text };
    } catch (error) {
      return { path, problem: messageOf(error) };
    }
  }
  return undefined;
}
