import type { ForgeKind } from "../../../protocol/settings/forges.ts";

/** `dev` has the token, `colleague` may push too, and `stranger` may only read and comment. */
export type Person = "dev" | "colleague" | "stranger";

/**
 * A forge with one repository, and the hands of everybody but Hearth. The repository has one commit on `main`, with a
 * `README.md` and no CI configured. A pull request's head, diff and conflicts follow what is really pushed.
 */
export interface Stage {
  kind: ForgeKind;
  /** Such as `127.0.0.1:4000`, for the setting `forges`. */
  host: string;
  apiURL: string;
  /** Such as `dev/app`. */
  path: string;
  token: string;
  /** For `remote.origin.url`. It names `host` and `path`, and need not serve git. */
  remoteURL: string;
  /** Where git really clones from and pushes to, with no prompt. */
  gitURL: string;

  addLabel(name: string): Promise<void>;
  openIssue(by: Person, issue: { title: string; body?: string; labels?: string[]; assignee?: Person }): Promise<number>;
  /** From a branch that has been pushed, to `main`. */
  openPull(by: Person, pull: { title: string; branch: string; body?: string; reviewer?: Person }): Promise<number>;
  comment(by: Person, subject: { kind: "issue" | "pull"; number: number }, body: string): Promise<void>;
  /** Of the current head. With `on`, it opens a thread on that line of the new text too. */
  review(
    by: Person,
    number: number,
    review: {
      verdict: "approved" | "changesRequested" | "commented";
      body: string;
      on?: { path: string; line: number; body: string };
    },
  ): Promise<void>;
  /** As another service posts it. A later one of the same name replaces it. */
  setStatus(
    commit: string,
    status: { name: string; state: "pending" | "passed" | "failed"; description?: string },
  ): Promise<void>;
  /** A run of the forge's own CI, with logs in the forge's own format. Absent where none can be had. */
  addRun?(
    commit: string,
    jobs: { name: string; steps: { name: string; output: string; fails?: boolean }[] }[],
  ): Promise<string>;
  /** As `colleague`. */
  merge(number: number): Promise<void>;
  close(): Promise<void>;
}
