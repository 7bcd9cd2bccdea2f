import { nothingIf } from "../../../tools/forge/api/forge-error.ts";
import { openRepository } from "../../../tools/forge/repository/repository.ts";
import type { OpHost } from "../built-in/op.ts";
import type { Claim } from "./find.ts";
import { broken, type Finding, HOLDS, unsure } from "./finding.ts";

const MOST_ASKED = 50;

/** Judges the issues that one document cites. Only the project's own forge is asked, whatever host a document names. */
export function issueJudge(host: OpHost): (claim: Extract<Claim, { kind: "issue" }>) => Promise<Finding> {
  const open = async () => {
    const { forge, account } = await openRepository(host);
    // A repository that cannot be read would seem to lack every issue.
    return { forge, kind: account.kind, home: (await forge.repository()).url.toLowerCase() };
  };
  let opened: ReturnType<typeof open> | undefined;
  let asked = 0;
  return async ({ number, repo, url, state }) => {
    opened ??= open();
    const { forge, kind, home } = await opened;
    if ((url && url.toLowerCase() !== home) || (repo && !home.endsWith(`/${repo.toLowerCase()}`)))
      return unsure("it is in another repository");
    if (++asked > MOST_ASKED) return unsure(`only ${MOST_ASKED} issues are looked up`);
    // Only GitLab numbers its merge requests apart, and cites them otherwise.
    const pull = kind === "gitlab" ? undefined : await forge.pull(number).catch(nothingIf("notFound"));
    const found = pull ?? (await forge.issue(number).catch(nothingIf("notFound")));
    if (!found) return broken("there is no such issue");
    const agrees = !state || state === found.state || (state === "closed" && found.state === "merged");
    return agrees ? HOLDS : broken(`it is ${found.state}`);
  };
}
