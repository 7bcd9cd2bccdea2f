import { join } from "node:path";
import type { Place } from "../folder.ts";
import type { ToolHost } from "../tool.ts";
import { ripgrep } from "./ripgrep.ts";

/** Judges a path that is relative to the searched folder and has forward slashes. */
export type PathFilter = (path: string) => boolean;

/**
 * The files under a folder that are neither ignored nor denied, relative to it, in no order. Symlinks are not followed.
 */
export async function listFiles(
  place: Place,
  host: ToolHost,
  wanted: PathFilter = () => true,
): Promise<{ paths: string[]; complete: boolean }> {
  const paths: string[] = [];
  const onRecord = (record: string) => {
    const path = record.slice("./".length);
    if (wanted(path) && host.folder.admits(join(place.real, path))) paths.push(path);
    return true;
  };
  const { complete } = await ripgrep(
    { cwd: place.real, args: ["--files", "-0", "."], separator: "\0", onRecord },
    host,
  );
  return { paths, complete };
}

/**
 * As in .gitignore, a pattern without a slash matches names at any depth.
 * ripgrep's own `--glob` is no use here: it brings ignored files back.
 */
export async function globFilter(pattern: string): Promise<PathFilter> {
  const { globMatcher } = await import("./glob-matcher.ts");
  const isNegated = /^!(?!\()/.test(pattern);
  const body = isNegated ? pattern.slice(1) : pattern;
  const hasExtglob = /[@!+*?]\(/.test(body);
  const escaped = hasExtglob ? body : body.replace(/(?<!\\)[()]/g, "\\$&");
  const matches = globMatcher([body.includes("/") ? escaped : `**/${escaped}`]);
  return (path) => matches(path) !== isNegated;
}
