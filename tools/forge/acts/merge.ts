import { setTimeout as sleep } from "node:timers/promises";
import { type Plan, ToolError } from "../../tool.ts";
import type { MergeMethod, Pull, Remark } from "../api/forge.ts";
import { type Standing, standingOf } from "../reports/checks.ts";
import { isStale, pullLine, reviewsText, verdictsOf } from "../reports/pr.ts";
import { inline } from "../reports/text.ts";
import type { ForgeHost } from "../repository/host.ts";
import type { Repository } from "../repository/repository.ts";
import { pullOf } from "../repository/subjects.ts";
import { once, planOf, receipt } from "./publish.ts";

/** A forge works out mergeability when it is first asked. */
const WAITS_MS = [300, 700, 2000, 4000];

interface MergeInput {
  number?: number;
  method?: MergeMethod;
  head?: string;
  waive_checks?: boolean;
}

interface Facts {
  pull: Pull;
  standing: Standing;
  verdicts: Remark[];
}

export async function prMerge(repository: Repository, input: MergeInput, { forges, signal }: ForgeHost): Promise<Plan> {
  const { forge, name } = repository;
  const first = await pullOf(repository, input.number);
  const { number } = first;
  if (first.state === "merged")
    return { summary: `merge #${number} on ${name}`, level: "read", execute: () => merged(first, true) };
  const read = async (given?: Pull): Promise<Facts> => {
    let pull = given ?? (await forge.pull(number));
    for (const ms of WAITS_MS) {
      if (pull.mergeable !== "unknown" || pull.isDraft || pull.state !== "open") break;
      pull = await sleep(ms, undefined, { signal }).then(() => forge.pull(number));
    }
    const [standing, remarks] = await Promise.all([
      standingOf(forge, pull.head, pull),
      forge.remarks({ kind: "pull", number }),
    ]);
    return { pull, standing, verdicts: await ofWriters(repository, verdictsOf(remarks)) };
  };
  const facts = await read(first);
  requireReady(facts, input);
  const { pull, standing, verdicts } = facts;
  const { mergeMethods } = await forge.repository();
  const method = input.method ?? mergeMethods[0] ?? "merge";
  if (mergeMethods.length > 0 && !mergeMethods.includes(method))
    throw new ToolError(`${name} allows only: ${mergeMethods.join(", ")}.`);

  const waived = [
    standing.state !== "green" && "its checks are not green",
    isOutrun(facts) && "its head has moved since it was approved",
  ].filter(Boolean);
  const isGranted = waived.length === 0 && forges.mayMerge(name, pull);
  return planOf("pr_merge", repository, {
    summary: `merge #${number} into ${inline(pull.base)} on ${name}`,
    lines: [
      pullLine(pull),
      `${pull.head} into ${inline(pull.base)}, by ${method}`,
      `Checks: ${standing.text}`,
      `Reviews: ${reviewsText(verdicts, pull)}`,
    ],
    consent: isGranted || `A merge is for you to decide${waived.length > 0 ? `, and ${waived.join(" and ")}` : ""}`,
    async execute() {
      const look = () => forge.pull(number).then((now) => (now.state === "merged" ? now : undefined));
      const send = async (): Promise<Pull> => {
        const now = await read();
        if (now.pull.head !== pull.head || now.pull.base !== pull.base)
          throw new ToolError(
            `Not merged: #${number} is no longer the commit ${pull.head.slice(0, 8)} into ${inline(pull.base)} that was shown.`,
          );
        requireReady(now, input);
        await forges.merging(`${name}#${number}`);
        await forge.merge(number, pull.head, method);
        for (const ms of [0, ...WAITS_MS]) {
          const done = await sleep(ms, undefined, { signal }).then(look);
          if (done) return done;
        }
        throw new ToolError(
          `${name} took the merge of #${number}, and does not show it as merged. It may be queued there; see pr.`,
        );
      };
      const { found, wasThere } = await once({ look, send }, signal);
      return merged(found, wasThere);
    },
  });
}

function merged({ number, base, mergeCommit, url }: Pull, wasThere: boolean): ReturnType<typeof receipt> {
  const text = `#${number} ${wasThere ? "was merged already" : "is merged"} into ${inline(base)}${mergeCommit ? `, as ${mergeCommit.slice(0, 8)}` : ""}.`;
  return receipt(text, "merged", url);
}

/** On a public repository anybody can request changes. One whose rights cannot be told counts. */
async function ofWriters({ forge }: Repository, verdicts: Remark[]): Promise<Remark[]> {
  const counts = await Promise.all(verdicts.map(({ author }) => forge.canWrite(author).catch(() => true)));
  return verdicts.filter((_verdict, index) => counts[index]);
}

/** Reviewers have approved it, and none of them this head. */
function isOutrun({ pull, verdicts }: Facts): boolean {
  const approvals = verdicts.filter(({ verdict }) => verdict === "approved");
  return approvals.length > 0 && approvals.every((review) => isStale(review, pull));
}

function requireReady(facts: Facts, { head, waive_checks: waivesChecks }: MergeInput): void {
  const { pull, standing, verdicts } = facts;
  const objectors = verdicts
    .filter(({ verdict }) => verdict === "changesRequested")
    .map(({ author }) => inline(author));
  const at = pull.head.slice(0, 8);
  const reasons = [
    pull.state !== "open" && `It is ${pull.state}.`,
    pull.isDraft && "It is a draft. pr-edit marks it as ready.",
    pull.mergeable === "conflict" && `It conflicts with ${inline(pull.base)}.`,
    pull.mergeable === "unknown" &&
      !pull.isDraft &&
      pull.state === "open" &&
      "The forge has not yet worked out whether it can be merged.",
    objectors.length > 0 && `${objectors.join(" and ")} requested changes.`,
    head !== undefined && !pull.head.startsWith(head) && `Its head is ${at}, and not ${head}.`,
    head === undefined &&
      isOutrun(facts) &&
      `Its head ${at} is not the one that was approved. Ask for another review, or the user can name it as head.`,
    standing.state !== "green" &&
      !waivesChecks &&
      `Checks: ${standing.text}. Only the user can set that aside, with waive_checks.`,
  ].filter(Boolean);
  if (reasons.length > 0) throw new ToolError([`#${pull.number} was not merged.`, ...reasons].join("\n"));
}
