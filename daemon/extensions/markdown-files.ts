import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type * as z from "zod";
import type { Env } from "../../protocol/environment.ts";
import { messageOf } from "../../protocol/errors.ts";
import { explainIssues } from "../../protocol/json/validation.ts";
import type { Settings } from "../../protocol/settings/settings.ts";
import { readWhole } from "../../tools/changes/overlay.ts";
import { contains, realPathOf } from "../../tools/folder.ts";
import { decodeText } from "../../tools/text/encoding.ts";
import { denyList } from "../config/deny-list.ts";
import { projectFolders } from "../config/files/project.ts";
import { splitFrontMatter } from "../config/front-matter.ts";
import { homesOf } from "../config/other-tools/homes.ts";

const LARGEST_FILE = 256 * 1024;
const MOST_FILES = 100;

export interface Where {
  cwd: string;
  /** Hearth's state folder. */
  home: string;
  env: Env;
  settings: Pick<Settings, "denyPaths" | "otherTools">;
}

/** Skills or commands: where they are kept, and what their front matter holds. */
export interface Kind<Fields> {
  /** The folder's name in Hearth's state folder, and in each of `parents`. */
  folder: string;
  /** In the project and in the user's home. */
  parents: string[];
  /** Codex keeps such a folder too. */
  isInCodex?: true;
  /** The files that one entry of the folder stands for. */
  filesAt(path: string, entry: string): { name: string; path: string }[];
  fields: z.ZodType<Fields>;
}

export interface Found<Fields> {
  /** `folder` is the one of skills or commands that the file was found in. */
  files: { name: string; path: string; folder: string; fields: Fields; body: string }[];
  /** Each file that is left out, and why. */
  problems: { name?: string; text: string }[];
}

/** Of two files with one name, the project's holds over the user's, and the nearer folder's over the farther. */
export async function findMarkdown<Fields>(kind: Kind<Fields>, where: Where): Promise<Found<Fields>> {
  const { cwd, home, env, settings } = where;
  const userHome = env.HOME ?? env.USERPROFILE;
  const under = (folder: string, parents: string[]): string[] =>
    parents.map((parent) => join(folder, parent, kind.folder));
  const projects = projectFolders(cwd);
  const { claude, codex } = settings.otherTools ? homesOf(env) : {};
  const parents = [...kind.parents, ...(settings.otherTools && kind.isInCodex ? [".codex"] : [])];
  const users = [
    join(home, kind.folder),
    ...(userHome ? under(userHome, kind.parents) : []),
    ...[claude, kind.isInCodex && codex].flatMap((folder) => (folder ? join(folder, kind.folder) : [])),
  ];
  const folders = [...projects.flatMap((project) => under(project, parents)), ...users];
  const found: Found<Fields> = { files: [], problems: [] };
  const names = new Set<string>();
  const leaveOut = (path: string, error: unknown, name?: string): void =>
    void found.problems.push({ name, text: `Left out ${path}: ${messageOf(error)}` });

  for (const folder of new Set(folders.filter((path) => existsSync(path)))) {
    // A repository must not get one of the user's private files sent to the model by linking to it.
    const confine = (path: string): string => {
      const real = realPathOf(path);
      if (!users.includes(folder) && !contains(projects.at(-1) ?? cwd, real))
        throw new Error("it is a link to outside the project");
      if (denyList(settings.denyPaths, userHome, home)(real)) throw new Error("it is on the deny list (denyPaths)");
      return real;
    };
    try {
      const files = entriesOf(confine(folder)).flatMap((entry) => kind.filesAt(join(folder, entry), entry));
      for (const { name, path } of files.filter((file) => !names.has(file.name))) {
        if (names.size === MOST_FILES) throw new Error(`only ${MOST_FILES} ${kind.folder} are read, up to ${name}`);
        names.add(name);
        try {
          found.files.push({ name, path, folder, ...(await readMarkdown(confine(path), kind.fields)) });
        } catch (error) {
          leaveOut(path, error, name);
        }
      }
    } catch (error) {
      leaveOut(`the rest of ${folder}`, error);
    }
  }
  return found;
}

/** Sorted, so that a briefing changes only when the files do. None for what is no folder. */
export function entriesOf(path: string): string[] {
  return existsSync(path) && statSync(path).isDirectory() ? readdirSync(path).sort() : [];
}

async function readMarkdown<Fields>(
  real: string,
  schema: z.ZodType<Fields>,
): Promise<{ fields: Fields; body: string }> {
  if (!/\.md$/i.test(real)) throw new Error("it is a link to a file that is not markdown");
  if (statSync(real).size > LARGEST_FILE) throw new Error("it is over 256 KiB");
  const text = decodeText(readWhole({ real, shown: real }) ?? Buffer.alloc(0));
  const { fields: written, body } = await splitFrontMatter(text, "text");
  const fields = schema.safeParse(written || {});
  if (!fields.success) throw new Error(`its front matter is wrong at ${explainIssues(fields.error)}`);
  return { fields: fields.data, body: body.trim() };
}

const WHY_UNUSED = new Map([
  ["allowed-tools", "only your rules allow a call"],
  ["disallowed-tools", "only your rules deny a call"],
  ["hooks", "the file runs no hook"],
  ["model", "the session's model does the work"],
  ["effort", "the session's effort holds"],
  ["context", "it runs in the conversation"],
  ["agent", "it runs in the conversation"],
  ["arguments", "arguments go by position"],
  ["paths", "it is offered for all files"],
  ["shell", "commands run in the session's shell"],
]);

/** A line for a file whose front matter asks for something that Claude Code does and Hearth does not. */
export function unusedFields({ path, fields }: { path: string; fields: object }): string[] {
  const unused = [...WHY_UNUSED].filter(([field]) => field in fields);
  return unused.length > 0
    ? [`${path}: ${unused.map(([field, why]) => `${field} is not used: ${why}`).join("; ")}`]
    : [];
}
