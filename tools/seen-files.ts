import { hash } from "node:crypto";

/** Which version of each file a caller last saw, by real path. A `Map` will do. */
export interface SeenFiles {
  get(real: string): string | undefined;
  set(real: string, version: string): void;
}

const versions = new WeakMap<Buffer, string>();

/**
 * Names a file's content; `null` stands for a file that does not exist. Each buffer is hashed once, so must not change.
 */
export function versionOf(bytes: Buffer | null): string {
  if (bytes === null) return "absent";
  const version = versions.get(bytes) ?? hash("sha256", bytes, "base64url");
  versions.set(bytes, version);
  return version;
}
