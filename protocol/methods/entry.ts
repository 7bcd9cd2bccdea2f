// What an entry of the table is, and the fields that several groups share.
import * as z from "zod";

export interface Signature {
  about: string;
  params: z.ZodType;
  result: z.ZodType;
}

/**
 * What an agent may give for one param. An agent acts only in its own folder, and sees only its project, which
 * includes the project's worktrees. `settings` are held to what an untrusted project may choose. `mayNot` names the
 * deed that is refused when the param is given, or is given as `value`, or as anything but `unless`.
 */
export type Confinement =
  | "ownFolder"
  | "ownSession"
  | "projectFolder"
  | "projectSession"
  | "settings"
  | { mayNot: string; value?: string | boolean; unless?: boolean };

export interface MethodEntry extends Signature {
  /** `refused` keeps the method for the user. Otherwise: each param or `param.field` that names a session, a place or settings. */
  agents: "refused" | Record<string, Confinement>;
  /** On the database alone: a `write` waits for another program's lock. `byCall` leaves that to each tool call. */
  effect: "read" | "write" | "byCall";
  /** Whether a call that was cut off may be sent again. `withId`: only if it has the param `id`. */
  retry: "safe" | "withId" | "unsafe";
  /** A call under way counts as a running turn does: the daemon is not idle, and a drain waits for the call. */
  keepsAlive: boolean;
}

export const sessionId = z.string().min(1).describe("The id, or a unique prefix of it.");
export const cwd = z.string().min(1).describe("An absolute path.");
export const nothing = z.object({});
export const dryRun = z.boolean().optional().describe("Says what would happen, and changes nothing.");

export const FilesUndone = z.object({
  files: z.array(z.string()),
  diff: z.string().describe("What the undo does to the files."),
  skipped: z.array(z.string()).describe("What cannot be undone, a sentence each."),
});
export type FilesUndone = z.infer<typeof FilesUndone>;
