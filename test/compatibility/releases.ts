import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const FOLDER = join(import.meta.dirname, "releases");

export const RELEASES = readdirSync(FOLDER);

export function recorded(release: string, name: string): Buffer {
  const bytes = readFileSync(join(FOLDER, release, name));
  return name.endsWith(".gz") ? gunzipSync(bytes) : bytes;
}
