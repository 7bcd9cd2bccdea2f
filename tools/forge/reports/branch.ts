import { messageOf } from "../../../protocol/errors.ts";
import type { ForgeHost } from "../repository/host.ts";
import { openRepository } from "../repository/repository.ts";
import { openPullFrom } from "../repository/subjects.ts";
import { inline } from "./text.ts";

/** The git ops must not hang on a forge. */
const PATIENCE_MS = 2500;

/** What `git-status` and `git-push` say of a branch's pull request. With no token, the forge is not asked. */
export async function pullLines(host: ForgeHost, root: string, branch: string, isPushed: boolean): Promise<string[]> {
  const timeout = AbortSignal.timeout(PATIENCE_MS);
  try {
    const repository = await openRepository(
      { ...host, signal: AbortSignal.any([host.signal, timeout]) },
      root === host.folder.root || !host.folder.admits(root) ? undefined : root,
    );
    const { token, host: name, howToSignIn } = repository.account;
    if (!token) return [`Pull request: not known, with no token for ${name} (${howToSignIn}).`];
    const pull = await openPullFrom(repository, branch);
    const state = pull
      ? `Pull request: #${pull.number} ${inline(pull.title)}${pull.isDraft ? " (draft)" : ""}, ${pull.url}`
      : "No pull request is open from it.";
    const trigger = pull ? ["pr", pull.number] : ["ci", branch];
    const offer = `To hear of its checks${pull ? " and reviews" : ""}, watch {${trigger.join(": ")}}, or: hearth watch add -c --${trigger.join(" ")} PROMPT`;
    return isPushed ? [state, offer] : [state];
  } catch (error) {
    return [`Pull request: not known. ${timeout.aborted ? "The forge is slow to answer." : messageOf(error)}`];
  }
}
