import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../protocol/errors.ts";
import { readWhole } from "../../tools/changes/overlay.ts";
import { contains, realPathOf } from "../../tools/folder.ts";
import { decodeText } from "../../tools/text/encoding.ts";

export const AGENTS_FOLDER = ".agents";

const MOST_ENTRIES = 1000;
const MOST_BYTES = 4_000_000;
const SKIPPED = /^(\..*|skills|node_modules)$/;
const IMPORTABLE = /\.([cm]?[jt]s|json)$/;
const NO_ENTRY = /(^|\/)types\/|\.json$|\.(d|test|spec)\.\w+$/;

/** One reading of a folder of agents. The texts are by path within it. */
export interface AgentFiles {
  folder: string;
  modules: Record<string, string>;
  markdown: Record<string, string>;
  problems: string[];
}

/** `confinedTo` keeps a repository from linking a definition to one of the user's private files. */
export function readAgentFiles(folder: string, confinedTo?: string): AgentFiles {
  const files: AgentFiles = { folder, modules: {}, markdown: {}, problems: [] };
  const paths = existsSync(folder) ? [""] : [];
  let bytes = 0;
  for (const path of paths) {
    const shown = join(folder, path);
    try {
      const real = realPathOf(shown);
      if (confinedTo && !contains(confinedTo, real)) throw new Error("it is a link to outside the project");
      const stats = statSync(real);
      const texts = path.endsWith(".md") ? files.markdown : IMPORTABLE.test(path) && files.modules;
      if (stats.isDirectory()) {
        const names = readdirSync(real).filter((name) => !SKIPPED.test(name));
        for (const name of names.sort()) paths.push(path ? `${path}/${name}` : name);
      } else if (texts) {
        bytes += stats.size;
        if (bytes <= MOST_BYTES) texts[path] = decodeText(readWhole({ real, shown }) ?? Buffer.alloc(0));
      }
    } catch (error) {
      files.problems.push(`${shown}: ${messageOf(error)}`);
    }
    if (paths.length > MOST_ENTRIES || bytes > MOST_BYTES) {
      const problem = `${folder}: it holds more than ${MOST_ENTRIES} files or 4 MB, so none of it is loaded`;
      return { folder, modules: {}, markdown: {}, problems: [problem] };
    }
  }
  return files;
}

/** The modules that are run to see what they export. The others can only be imported. */
export function entryModules(modules: AgentFiles["modules"]): string[] {
  return Object.keys(modules).filter((path) => !NO_ENTRY.test(path));
}
