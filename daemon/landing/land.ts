import type { LandingEnd, LandingStep } from "../../protocol/content/worktree.ts";
import { messageOf } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/text.ts";
import type { Landing, LandingProgress } from "../store/parallel/landings.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import { commitWork, isMarked, Obstacle, requireClean } from "../worktrees/commit-work.ts";
import { messagesOf } from "../worktrees/own-commit.ts";
import { homeOf, removeWorktree, requireAllIdle, whyItStays } from "../worktrees/remove.ts";
import { type Actor, Site } from "../worktrees/site.ts";
import { differences, leftOut, listed, unmergedIn } from "../worktrees/work.ts";
import { abortRebase } from "./abort-rebase.ts";
import { Base, type Move } from "./base.ts";
import type { Conflicts } from "./fix.ts";
import type { LandingServices } from "./services.ts";

/** How often a landing starts again because somebody committed on the base meanwhile. */
const MOST_ROUNDS = 3;
/** These would stash, rewrite messages, move other branches, or reuse a resolution that nobody has looked at. */
const PLAIN = ["rebase.autoStash", "rebase.autoSquash", "rebase.updateRefs", "rerere.enabled"].flatMap((key) => [
  "-c",
  `${key}=false`,
]);

/** Records a step, with what recovery must know of it, before the step is taken. */
export type Progress = (step: LandingStep, text: string, progress?: LandingProgress) => Promise<void>;

/** One pass of a landing, from whatever step its row shows. It throws an `Obstacle` if the base does not move. */
export class Lander {
  private readonly base: Base;
  /** For the steps that must not be cut short. */
  private readonly steadfast: Actor;

  constructor(
    private readonly services: LandingServices,
    private readonly landing: Landing,
    private readonly worktree: Worktree,
    private readonly actor: Actor,
    private readonly progress: Progress,
  ) {
    this.steadfast = { ...actor, signal: new AbortController().signal };
    this.base = new Base(new Site(services, homeOf(worktree), this.steadfast), landing.terms.base);
  }

  async land(): Promise<LandingEnd> {
    const { base, worktree, landing } = this;
    const { move: begun } = landing.progress;
    const wasMoving = begun && (landing.step === "moving" || landing.step === "clearing");
    if (wasMoving && ((await base.has(begun.to)) || (await base.finishMove(begun)))) return this.clear(begun);
    if (landing.step === "rebasing") await abortRebase(new Site(this.services, worktree.root, this.steadfast));

    requireAllIdle(this.services.store, worktree);
    const site = new Site(this.services, worktree.root, this.actor);
    for (let round = 1; round <= MOST_ROUNDS; round++) {
      await this.progress("committing", "Committing the work");
      const { message, isMessageChosen: isChosen } = landing.terms;
      const isFixed = landing.progress.fix !== undefined;
      const { ancestor, withheld } = await commitWork(site, worktree, message, { isChosen, isFixed });
      const notes = [...leftOut("Not committed", withheld), ...(await this.ifMessageUnused(site, ancestor))];

      const from = await base.tip();
      await this.progress("rebasing", `Putting it on top of ${base.name}`, { notes });
      if (ancestor !== from) await this.rebase(site, ancestor, from);
      const move = { from, to: await site.checkout.commit("HEAD") };
      if ((await differences(site.checkout, [move.from, move.to])).length === 0)
        throw new Obstacle("empty", `There is nothing to land: ${base.name} has all of it.`);
      await base.requireRoom(move);
      await this.check(site, move);

      await this.progress("moving", `Moving ${base.name}`, { move });
      if (await base.move(move)) return this.clear(move);
    }
    throw new Obstacle("blocked", `${base.name} moved on ${MOST_ROUNDS} times while the check ran. Land again.`);
  }

  /** For a fix: merges the base into the worktree, and returns the files that this leaves in conflict. */
  async openConflicts(): Promise<Conflicts> {
    const site = new Site(this.services, this.worktree.root, this.steadfast);
    const merge = ["merge", "--quiet", "--no-commit", "--no-ff", "--no-squash", "--no-autostash", this.base.ref];
    const { ok, remarks } = await site.git([...PLAIN, ...merge]);
    const files = await unmergedIn(site.checkout);
    if (!ok && files.length === 0)
      throw new Obstacle("blocked", `Git did not merge ${this.base.name}.`, { output: remarks });
    const unmarked: string[] = [];
    for (const name of files) if (!(await isMarked(site.checkout, name))) unmarked.push(name);
    return { files, unmarked };
  }

  private async ifMessageUnused({ checkout }: Site, ancestor: string): Promise<string[]> {
    const { message, isMessageChosen } = this.landing.terms;
    if (!isMessageChosen) return [];
    const [subject = ""] = message.trim().split(/\s*\n/);
    const isUsed = (await messagesOf(checkout, `${ancestor}..HEAD`)).some((each) => each.includes(subject));
    return isUsed ? [] : ["Your message was not used: the work was committed already, and those commits keep theirs."];
  }

  private async rebase(site: Site, ancestor: string, onto: string): Promise<void> {
    const steady = new Site(this.services, site.root, this.steadfast);
    const { ok, remarks } = await steady.git([...PLAIN, "rebase", "--quiet", "--merge", "--onto", onto, ancestor]);
    if (ok) return;
    const files = await unmergedIn(steady.checkout);
    await abortRebase(steady);
    const { name } = this.base;
    if (files.length === 0)
      throw new Obstacle("blocked", `Git did not put the work on top of ${name}.`, { output: remarks });
    throw new Obstacle("conflict", `The work conflicts with ${name} in ${listed(files)}.`, { files });
  }

  private async check(site: Site, { to }: Move): Promise<void> {
    const { check } = this.landing.terms;
    if (!check) return;
    const shown = oneLine(check.command, 80);
    await this.progress("checking", `Checking: ${shown}`);
    const { ok, outcome, output } = await site.run(check.command, check.folder);
    if (!ok)
      throw new Obstacle("checkFailed", `\`${shown}\` fails on top of ${this.base.name} (${outcome}).`, { output });
    if ((await site.checkout.commit("HEAD")) !== to)
      throw new Obstacle("blocked", "The worktree got another commit while the check ran. Land again.");
    await requireClean(site, "These changed while the check ran, so it says nothing of the commit");
  }

  /** The base has moved, so nothing here can make the landing fail. */
  private async clear({ from, to }: Move): Promise<LandingEnd> {
    const { services, worktree, steadfast, landing } = this;
    const { check } = landing.terms;
    const remove = async (): Promise<string[]> => {
      if (worktree.state !== "open") return [];
      const why = await whyItStays(services, worktree, steadfast);
      if (worktree.kind === "adopted") services.store.worktrees.delete(worktree.id);
      return why
        ? [`The worktree ${worktree.root} stays, since ${why}.`]
        : removeWorktree(services, worktree, "landed", steadfast);
    };
    await this.progress("clearing", "Removing the worktree");
    const notes = await remove().catch((error: unknown) => [
      `The worktree ${worktree.root} stays. ${messageOf(error)}`,
    ]);
    const verdict = check ? `\`${oneLine(check.command, 80)}\` passed on it.` : "No check was run, since it has none.";
    const reason = `Landed ${worktree.branch} on ${this.base.name} as ${to.slice(0, 8)}. ${verdict}`;
    return { status: "landed", reason, from, commit: to, isChecked: check !== undefined, notes };
  }
}
