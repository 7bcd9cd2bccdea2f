// The commit that Hearth last made in a worktree. It is known by its message, since a rebase changes its id.
import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import type { Checkout } from "../../tools/git/repository/checkout.ts";
import { parseJson } from "../../tools/programs/server-messages.ts";

const OwnCommit = z.object({
  message: z.string(),
  /** The messages of other people's commits that it replaced, which follow its own. */
  joined: z.array(z.string()),
  /** All of the message, as the hooks left it. */
  written: z.string(),
});
export type OwnCommit = z.infer<typeof OwnCommit>;

async function pathOf(checkout: Checkout): Promise<string> {
  return join(await checkout.gitFolder(), "hearth-commit.json");
}

/** A record that a crash cut short counts as none. */
export async function readOwnCommit(checkout: Checkout): Promise<OwnCommit | undefined> {
  return parseOwnCommit(await readFile(await pathOf(checkout), "utf8").catch(() => ""));
}

export function parseOwnCommit(json: string): OwnCommit | undefined {
  return OwnCommit.safeParse(parseJson(json)).data;
}

/** Without `written`, the record is of HEAD. */
export async function recordOwnCommit(
  checkout: Checkout,
  own: Omit<OwnCommit, "written"> & Partial<OwnCommit>,
): Promise<void> {
  const [path, [written]] = await Promise.all([pathOf(checkout), messagesOf(checkout, "-1", "HEAD")]);
  // A link in the record's place must not be followed.
  await rm(path, { force: true });
  await writeFile(path, JSON.stringify({ written, ...own }), { flag: "wx" });
}

export async function messagesOf(checkout: Checkout, ...which: string[]): Promise<string[]> {
  const messages = await checkout.records("log", "-z", "--no-show-signature", "--format=%B", ...which, "--");
  return messages.map((message) => message.trim());
}
