// What a landing is asked to do, settled when it is queued.
import { existsSync } from "node:fs";
import { splitAttachments } from "../../protocol/content/attachments.ts";
import { HearthError } from "../../protocol/errors.ts";
import type { ValidParams } from "../../protocol/methods/methods.ts";
import type { TurnSettings } from "../../protocol/settings/settings.ts";
import { oneLine } from "../../protocol/text.ts";
import { branchOf } from "../config/files/checkout.ts";
import { keep } from "../sessions/kept-caller.ts";
import { serverRecordOf } from "../sessions/same-server.ts";
import type { LandingTerms } from "../store/parallel/landings.ts";
import type { Worktree } from "../store/parallel/worktrees.ts";
import type { Prompt } from "../store/prompts.ts";
import type { Session } from "../store/sessions.ts";
import { homeOf } from "../worktrees/remove.ts";
import { type Actor, Site, useOf } from "../worktrees/site.ts";
import type { LandingServices } from "./services.ts";

const LONGEST_SUBJECT = 72;

export async function termsOf(
  services: LandingServices,
  session: Session,
  worktree: Worktree,
  { check: command, message, fix }: ValidParams<"worktree/land">,
  actor: Actor,
): Promise<Omit<LandingTerms, "seq">> {
  const { store } = services;
  const { caller } = actor;
  if (!existsSync(worktree.root))
    throw new HearthError(
      "NotFound",
      `${worktree.root} is gone. \`hearth discard ${session.id.slice(0, 8)}\` keeps its commits.`,
    );
  const { base, notes } = await baseOf(services, worktree, actor);
  const prompts = store.events.ofType(session.id, "prompt.queued");
  // A goal that an agent set has to pass the gate, which a landing has not.
  const own = prompts.filter(
    ({ role, origin = "user", compact, review }) => role === "user" && origin === "user" && !compact && !review,
  );
  const goal = own.findLast(({ until }) => until)?.until?.command;
  const project = services.workspaces.open(useOf(services, session.cwd, actor)).host.project();
  const { check: configured } = project.lone;
  const check: LandingTerms["check"] =
    (command && { command, source: "request", folder: session.cwd }) ||
    (goal && { command: goal, source: "goal", folder: session.cwd }) ||
    (configured.command ? { command: configured.command, source: "project", folder: project.root } : undefined);
  if (!command && !goal && project.hasInvalidFile)
    throw new HearthError("BadConfig", `It is not known whether the project has a check. ${project.whyHeldBack}`);
  if (!command && !goal && configured.isHeldBack)
    notes.push(`This checkout's check was not run. ${project.whyHeldBack}`);

  const settings = rightsOf(services, own.at(-1));
  return {
    ...{ base, check, notes },
    project: worktree.project,
    message: message ?? messageOf(store.sessions.info(session.id).title, prompts[0]) ?? worktree.branch,
    isMessageChosen: message !== undefined,
    caller: keep(caller),
    fix: fix ? { settings, server: serverRecordOf(services, session, settings, caller.env) } : undefined,
  };
}

/** Whether a landing that is under way does all that a second request asks. */
export function isMetBy({ check, message, fix }: ValidParams<"worktree/land">, terms: LandingTerms): boolean {
  return (!check || check === terms.check?.command) && (!message || message === terms.message) && (!fix || !!terms.fix);
}

/** The branch that the worktree came from or, where there is none such, the one that its origin is on now. */
async function baseOf(
  services: LandingServices,
  worktree: Worktree,
  actor: Actor,
): Promise<{ base: string; notes: string[] }> {
  const { checkout } = new Site(services, worktree.root, actor);
  if (worktree.base && (await checkout.findCommit(`refs/heads/${worktree.base}`)))
    return { base: worktree.base, notes: [] };
  const base = branchOf(homeOf(worktree));
  const cause = worktree.base ? `Its base branch ${worktree.base} is gone` : "It began on no branch";
  if (!base) throw new HearthError("NotFound", `${cause}. Check out the branch to land on in ${homeOf(worktree)}.`);
  return { base, notes: [`${cause}, so ${base} takes its place.`] };
}

/** A fix has the mode and rules of the user's last prompt, unless they have chosen a mode for the session since. */
function rightsOf({ store }: LandingServices, last: Prompt | undefined): TurnSettings | undefined {
  if (!last?.settings || store.permissions.modeChoosers(last.sessionId, last.promptId).length === 0)
    return last?.settings;
  const { mode: _mode, autoApprove: _autoApprove, ...others } = last.settings;
  return others;
}

/** The title as the subject. Where that is a task cut short, the task follows whole. */
function messageOf(title: string, first: Prompt | undefined): string | undefined {
  if (!title) return undefined;
  const task = splitAttachments(first?.text ?? "").typed.trim();
  const isTask = oneLine(task, 80) === title;
  const subject = oneLine(isTask ? (task.split("\n")[0] ?? "") : title, LONGEST_SUBJECT);
  return isTask && task !== subject && task.length <= 2000
    ? `${subject}\n\n${task.replace(`${subject}\n`, "").trim()}`
    : subject;
}
