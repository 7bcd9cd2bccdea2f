import type { Client } from "./client.ts";

/** All of an open approval's diff, for one whose `isDiffCut` is set. */
export async function wholeDiff(client: Pick<Client, "call">, approvalId: string): Promise<string> {
  let diff = "";
  for (let part = 1; ; part++) {
    const { text, parts } = await client.call("approval/diff", { approvalId, part });
    diff += text;
    if (part >= parts) return diff;
  }
}
