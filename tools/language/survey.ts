import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { globFilter } from "../search/list-files.ts";
import { ripgrep } from "../search/ripgrep.ts";
import { versionOf } from "../seen-files.ts";
import { settledStampOf } from "../stamp.ts";
import { ToolError, type ToolHost } from "../tool.ts";
import type { ServerSpec } from "./built-in-servers.ts";

const MOST_FILES = 100_000;

export interface DiskChange {
  real: string;
  kind: "created" | "changed" | "deleted";
}

/** A file that is too fresh to have a stamp is known by its content. */
type Mark = { stamp: string } | { version: string };

/** Finds what has changed on disk since the last survey. A survey runs before every question; nothing is watched. */
export class Survey {
  private marks: Map<string, Mark> | undefined;

  constructor(
    private readonly server: ServerSpec,
    private readonly root: string,
  ) {}

  async changes(host: ToolHost): Promise<DiskChange[] | "restart"> {
    const { extensions, imports, restartOn } = this.server;
    const names = restartOn.filter((pattern) => !pattern.includes("/"));
    const fixed = restartOn.filter((pattern) => pattern.includes("/")).flatMap((path) => expand(this.root, path));
    const paths = await this.list([...Object.keys(extensions).map((end) => `*${end}`), ...imports, ...names], host);
    const isSetup = await Promise.all(names.map(globFilter));

    const earlier = this.marks;
    const marks = new Map<string, Mark>();
    const changes: DiskChange[] = [];
    for (const real of new Set([...paths, ...fixed])) {
      const stamp = settledStampOf(real);
      if (stamp === "absent") continue;
      const mark = stamp ? { stamp } : { version: contentOf(real) };
      marks.set(real, mark);
      const last = earlier?.get(real);
      if (!last) changes.push({ real, kind: "created" });
      else if (
        "stamp" in last ? last.stamp !== stamp : last.version !== ("version" in mark ? mark.version : contentOf(real))
      ) {
        changes.push({ real, kind: "changed" });
      }
    }
    this.marks = marks;
    if (!earlier) return [];
    for (const real of earlier.keys()) if (!marks.has(real)) changes.push({ real, kind: "deleted" });
    const isOutdated = changes.some(
      ({ real }) => fixed.includes(real) || isSetup.some((is) => is(real.slice(this.root.length + 1))),
    );
    return isOutdated ? "restart" : changes;
  }

  /** Generated code is usually ignored by git, and imported all the same. */
  private async list(globs: string[], host: ToolHost): Promise<string[]> {
    const paths: string[] = [];
    const args = ["--files", "-0", "--no-ignore", ...["dist/", ...globs].map((glob) => `--glob=${glob}`), "."];
    const onRecord = (path: string): boolean => paths.push(join(this.root, path)) <= MOST_FILES;
    await ripgrep({ cwd: this.root, args, separator: "\0", onRecord }, host);
    if (paths.length > MOST_FILES) {
      throw new ToolError(`${this.root} has over ${MOST_FILES} source files. A .hearth.json makes a folder a project`);
    }
    return paths;
  }
}

function contentOf(real: string): string {
  try {
    return versionOf(statSync(real).isDirectory() ? Buffer.from(readdirSync(real).join("/")) : readFileSync(real));
  } catch {
    return "unreadable";
  }
}

/** A path from the root, in which a whole name may be `*`. */
function expand(root: string, path: string): string[] {
  const namesIn = (folder: string): string[] => (existsSync(`${folder}/`) ? readdirSync(folder) : []);
  return path
    .split("/")
    .reduce(
      (folders, part) =>
        folders.flatMap((folder) => (part === "*" ? namesIn(folder) : [part]).map((name) => join(folder, name))),
      [root],
    );
}
