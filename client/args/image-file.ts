import { readFileSync, statSync } from "node:fs";
import type { Image } from "../../protocol/content/content.ts";
import { requireImage } from "../../protocol/content/image.ts";
import { LARGEST_IMAGE, TOO_LARGE } from "../../protocol/limits.ts";

/** Reads an image for a prompt. If a model could not be shown it, the error names the file and says why. */
export function readImageFile(path: string): Image {
  const refuse = (problem: string) => new Error(`${path} cannot be attached: ${problem}.`);
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) throw refuse(stats ? "it is not a file" : "it does not exist");
  if (stats.size > LARGEST_IMAGE) throw refuse(TOO_LARGE);
  return requireImage(path, readFileSync(path));
}
