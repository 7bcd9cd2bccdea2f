// What a session has not yet been told of a pull request or a commit.

import { messageOf } from "../../../protocol/errors.ts";
import type { Check, Remark } from "../../../tools/forge/api/forge.ts";
import { ForgeError } from "../../../tools/forge/api/forge-error.ts";
import { checkLine, jobText } from "../../../tools/forge/reports/checks.ts";
import { inline, remarkText } from "../../../tools/forge/reports/text.ts";
import type { Repository } from "../../../tools/forge/repository/repository.ts";
import type { Store } from "../../store/store.ts";
import { type Told, toldOf, type Watch } from "../../store/watches.ts";
import type { Sight } from "./look.ts";

const MOST_LOGS = 3;
const MOST_LISTED = 20;
const ROOM = 4000;

export interface News {
  told: Told;
  /** Empty if nothing calls for a prompt. */
  text: string;
  /** Some comments are held back, since it could not be told whether their authors can push. */
  failure?: unknown;
  /** For the user alone. */
  notices?: string[];
}

/** Finds the news in one sight for each of its watchers, and asks the forge for nothing twice. */
export class Newsroom {
  private readonly asked = new Map<string, Promise<unknown>>();

  constructor(
    private readonly store: Store,
    private readonly repository: Repository,
    private readonly sight: Sight,
    /** A sentence about whether a text tries to steer an agent. */
    private readonly screen: (text: string) => Promise<string>,
  ) {}

  async newsFor(watch: Watch): Promise<News> {
    const { commit, standing, pull } = this.sight;
    const { on, mayMerge } = watch.terms;
    const told: Told = { ...toldOf(watch), number: pull?.number };
    const subject = `${pull ? `Pull request ${pull.number}` : "ci" in on ? inline(on.ci) : ""} on ${this.repository.name}, at ${commit.slice(0, 8)}`;
    if (pull && pull.state !== "open") {
      const isKnown = pull.state === "merged" && this.store.forgePosts.hasMerged(this.place, watch.sessionId);
      return {
        told: { ...told, over: `Pull request ${pull.number} was ${pull.state}.` },
        text: isKnown ? "" : `${subject}, was ${pull.state}.`,
      };
    }

    const lines: string[] = [];
    const failures = failuresIn(standing.checks).filter(({ key }) => !told.failures.includes(`${commit} ${key}`));
    if (failures.length > 0) lines.push(`Its checks are ${standing.text}.`, ...(await this.describe(failures)));
    told.failures = [
      ...told.failures.filter((each) => each.startsWith(commit)),
      ...failures.map(({ key }) => `${commit} ${key}`),
    ];
    if (pull?.mergeable === "conflict" && told.conflict !== commit)
      lines.push(`It conflicts with ${inline(pull.base)}.`);
    if (pull && pull.mergeable !== "unknown") told.conflict = pull.mergeable === "conflict" ? commit : undefined;
    const wantsGreen = mayMerge || "ci" in on || ("pr" in on && on.green);
    if (standing.state === "green" && told.green !== commit && wantsGreen)
      lines.push(`Its checks are ${standing.text}.${mayMerge ? " The user has allowed you to merge it." : ""}`);
    if (standing.state !== "pending") told.green = standing.state === "green" ? commit : undefined;
    if (standing.state === "green" && "ci" in on) told.over = "Its checks have passed.";

    let failure: unknown;
    const notices: string[] = [];
    for (const remark of this.sight.remarks.filter(({ id }) => !told.remarks.includes(id))) {
      try {
        if (await this.wakes(remark)) lines.push(await this.once(`remark ${remark.id}`, () => this.quote(remark)));
        told.remarks = [...told.remarks, remark.id];
      } catch (error) {
        // Asking again would not help with this one, and must not slow the watch down.
        if (error instanceof ForgeError && error.failure === "forbidden") {
          told.remarks = [...told.remarks, remark.id];
          notices.push(`A comment by ${inline(remark.author)} on ${this.place} woke nobody. ${error.message}`);
        } else failure ??= error;
      }
    }
    return { told, failure, notices, text: lines.length > 0 ? [`${subject}:`, ...lines].join("\n") : "" };
  }

  private get place(): string {
    return `${this.repository.name}#${this.sight.pull?.number}`;
  }

  /** Anybody can comment on a public repository, so only those who could push anyway are heard. */
  private async wakes(remark: Remark): Promise<boolean> {
    const { author, body, verdict } = remark;
    const isEmpty = !body.trim() && (verdict ?? "commented") === "commented";
    if (isEmpty || this.store.forgePosts.isOwn(this.place, remark)) return false;
    return this.once(`login ${author}`, () => this.repository.forge.canWrite(author));
  }

  private async quote(remark: Remark): Promise<string> {
    return [remarkText(remark, ROOM), ...(remark.body.trim() ? [await this.screen(remark.body)] : [])].join("\n");
  }

  private async describe(failures: Check[]): Promise<string[]> {
    const lines = failures.slice(0, MOST_LISTED).map(checkLine);
    for (const { jobId = "", key } of failures.filter(({ jobId }) => jobId).slice(0, MOST_LOGS)) {
      const read = () =>
        this.repository.forge.job(jobId).then(
          (job) => jobText(job, ROOM),
          (error) => `Its log could not be read. ${messageOf(error)}`,
        );
      lines.push(await this.once(`job ${key}`, read));
    }
    return lines;
  }

  private once<Answer>(question: string, ask: () => Promise<Answer>): Promise<Answer> {
    if (!this.asked.has(question)) this.asked.set(question, ask());
    return this.asked.get(question) as Promise<Answer>;
  }
}

/** A failure often cancels other jobs. So those count only where nothing else explains that the commit is not green. */
function failuresIn(checks: Check[]): Check[] {
  const failed = checks.filter(({ state }) => state === "failed");
  const isOver = !checks.some(({ state }) => state === "running" || state === "queued");
  return failed.length > 0 || !isOver ? failed : checks.filter(({ state }) => state === "cancelled");
}
