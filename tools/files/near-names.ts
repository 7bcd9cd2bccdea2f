import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import { distance } from "fastest-levenshtein";
import type { Place } from "../folder.ts";
import { type ToolContext, ToolError } from "../tool.ts";

const MOST_OFFERED = 3;
const MOST_FOLDERS = 2000;
const SKIPPED_FOLDER = /^(?:\..*|node_modules|venv|__pycache__|dist|target)$/;

/** Refuses a model's path that is missing while a like one exists, and names the like one. */
export async function offerNearNames(place: Place, context: ToolContext): Promise<void> {
  if (!context.forModel || !place.inside || context.files.isStaged(place) || existsSync(place.real)) return;
  const misspelt = await respellings(place.real, context);
  const found = misspelt.length > 0 ? misspelt : await namesakes(place.real, context);
  if (found.length === 0) return;
  const names = found.slice(0, MOST_OFFERED).map((real) => {
    const { shown } = context.folder.placeOf(real);
    if (shown.normalize() !== place.shown.normalize()) return shown;
    // The two names look the same, so only the escapes tell them apart.
    const escaped = shown.replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
    return `${shown} (its accents are encoded otherwise: in JSON, "${escaped}")`;
  });
  throw new ToolError(`${place.shown} does not exist. Did you mean ${names.join(" or ")}?`);
}

/** The paths that exist once the first missing part of `real` is spelt a little otherwise, the closest first. */
async function respellings(real: string, { folder }: ToolContext): Promise<string[]> {
  let missing = real;
  while (!existsSync(dirname(missing))) missing = dirname(missing);
  const wanted = folded(basename(missing));
  const allowed = wanted.length > 5 ? 2 : wanted.length > 2 ? 1 : 0;
  const entries = await readdir(dirname(missing)).catch(() => []);
  const near = entries
    .map((name) => ({
      path: join(dirname(missing), name, relative(missing, real)),
      gap: distance(folded(name), wanted),
    }))
    .filter(({ path, gap }) => gap <= allowed && existsSync(path) && folder.admits(path))
    .sort((left, right) => left.gap - right.gap);
  return near.filter(({ gap }) => gap === near[0]?.gap).map(({ path }) => path);
}

/** The entries of the same name in other folders. In a large tree, only the shallowest folders are looked into. */
async function namesakes(real: string, { folder, signal }: ToolContext): Promise<string[]> {
  const wanted = folded(basename(real));
  const found: string[] = [];
  const queue = [folder.root];
  for (const parent of queue) {
    signal.throwIfAborted();
    for (const entry of await readdir(parent, { withFileTypes: true }).catch(() => [])) {
      const path = join(parent, entry.name);
      if (folded(entry.name) === wanted && existsSync(path) && folder.admits(path)) found.push(path);
      if (entry.isDirectory() && queue.length < MOST_FOLDERS && !SKIPPED_FOLDER.test(entry.name)) queue.push(path);
    }
  }
  return found.sort((left, right) => distance(left, real) - distance(right, real));
}

function folded(name: string): string {
  return name.normalize().toLowerCase();
}
