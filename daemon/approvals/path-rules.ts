import { resolve, sep } from "node:path";
import picomatch from "picomatch/posix.js";
import { literalGlob, type Place, realPathOf, slashed } from "../../tools/folder.ts";
import { globMatcher } from "../../tools/search/glob-matcher.ts";

export interface Anchors {
  /** The project's root. */
  root: string;
  userHome: string | undefined;
}

export type PlaceTest = (place: Place) => boolean;

/**
 * As in .gitignore, a glob covers all below what it names, and one without a slash matches at any depth.
 * A rule that restricts is read widely: in any case, and at both ends of a symlink. One that allows is not.
 */
export function pathTest(glob: string, { root, userHome }: Anchors, restricts: boolean): PlaceTest {
  const pattern = glob.replace(/(?<=.)\/$/, "").replace(/[()]/g, "\\$&");
  const options = { nocase: restricts };
  const withAllBelow = (patterns: string[]) =>
    globMatcher(
      patterns.flatMap((each) => [each, `${each.replace(/\/$/, "")}/**`]),
      options,
    );
  const { base, glob: rest } = picomatch.scan(pattern);
  const plainBase = base.replace(/\\(.)/g, "$1").replace(/^~(?=$|\/)/, (tilde) => userHome ?? tilde);
  const start = resolve(root, plainBase);
  const starts = restricts ? [start, realOrSame(start)] : [start];
  const fromStart = withAllBelow(starts.map((path) => [literalGlob(path), rest].filter(Boolean).join("/")));
  const floats = !/\/|^[.~]$/.test(pattern.replace(/^\*\*\/.*/, "**"));
  const anywhere = floats ? withAllBelow([`**/${pattern}`]) : () => false;
  // The folders above the project are no part of its files' names.
  const matches = (path: string): boolean =>
    fromStart(slashed(path)) || anywhere(slashed(path.startsWith(root + sep) ? path.slice(root.length + 1) : path));
  return ({ real, named }) => matches(real) || (restricts && named !== undefined && matches(named));
}

function realOrSame(path: string): string {
  try {
    return realPathOf(path);
  } catch {
    return path;
  }
}
