import type { ShellHost } from "../../programs/host.ts";
import type { ProjectHost } from "../../tool.ts";
/** What the git tools need that only the daemon knows. */
export interface GitAccess {
  /** Who gave the file this version through Hearth, at or after `since`. */
  authorOf(real: string, version: string, since: number): { sessionId: string | null } | undefined;
  sessions(): { id: string; cwd: string; isInTurn: boolean; isAttached: boolean }[];
  /** By the deny list alone, wherever the file lies. */
  isDenied(real: string): boolean;
  /** The setting, as it stands in that checkout. */
  worktreeFiles(root: string): string[];
  /** What a forge has for the branch, if there is a forge. After a push, that includes the offer of a watch. It never fails. */
  pullLines(root: string, branch: string, isPushed: boolean): Promise<string[]>;
}

export interface GitHost extends ShellHost, ProjectHost {
  git: GitAccess;
}
