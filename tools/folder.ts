import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { systemCode } from "../protocol/errors.ts";

export interface Place {
  /** Absolute, with every symlink followed. The file need not exist. */
  real: string;
  /** How results name the place: relative inside the working folder, absolute outside. */
  shown: string;
  inside: boolean;
  /** The absolute path that was asked for, where a symlink makes it differ from `real`. */
  named?: string;
}

/** A place that the caller may not touch. */
export class OffLimits extends Error {}

/** The working folder, and the one way from a path in a tool's input to a place on disk. */
export class Folder {
  readonly root: string;

  constructor(
    cwd: string,
    readonly userHome: string | undefined,
    /** Why the caller may not touch a place, if it may not. */
    readonly refusal: (place: Place) => string | undefined = () => undefined,
    /** The real paths of other folders that count as inside. */
    readonly added: readonly string[] = [],
  ) {
    this.root = realPathOf(cwd);
  }

  locate(path: string): Place {
    const expanded = path.replace(/^~(?=$|[\\/])/, (tilde) => this.userHome ?? tilde);
    const named = resolve(this.root, expanded);
    const place = this.placeOf(realPathOf(named));
    if (named !== place.real) place.named = named;
    const refusal = this.refusal(place);
    if (refusal) throw new OffLimits(refusal);
    return place;
  }

  /** For real paths that did not come through `locate`. */
  admits(real: string): boolean {
    return this.refusal(this.placeOf(real)) === undefined;
  }

  /** Names a path that is already real, such as one that a search found. */
  placeOf(real: string): Place {
    // A search names thousands of paths, and `relative` is slow.
    if (real.startsWith(this.root + sep)) {
      return { real, inside: true, shown: slashed(real.slice(this.root.length + 1)) };
    }
    const inside = contains(this.root, real) || this.added.some((folder) => contains(folder, real));
    return { real, inside, shown: inside ? slashed(relative(this.root, real)) || "." : real };
  }
}

export function contains(folder: string, path: string): boolean {
  // `relative` is slow, and the usual path plainly lies inside.
  if (path.startsWith(folder + sep) && !path.includes("..")) return true;
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** With `/` between its parts, on Windows too. */
export function slashed(path: string): string {
  return path.replaceAll(sep, "/");
}

/** A glob that matches this path and no other. */
export function literalGlob(path: string): string {
  return slashed(path).replace(/[^\w/:]/g, "\\$&");
}

/** Like realpath, but the end of the path may be missing, or a link to something missing. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (systemCode(error) !== "ENOENT" || dirname(path) === path) throw error;
  }
  const parent = realPathOf(dirname(path));
  const last = join(parent, basename(path));
  const isLink = lstatSync(last, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPathOf(resolve(parent, readlinkSync(last))) : last;
}
