import { existsSync } from "node:fs";
import { withAttachments } from "../../protocol/content/attachments.ts";
import { asData, middleCut } from "../../protocol/text.ts";
import { worktreesOf } from "../../tools/git/worktrees.ts";
import { ToolError } from "../../tools/tool.ts";
import { checkoutOf } from "../config/files/checkout.ts";
import type { OpServices } from "../ops/runner.ts";
import type { Session } from "../store/sessions.ts";
import { type Actor, Site } from "../worktrees/site.ts";
import { betweenCommits, type Change, changesOf } from "./changes.ts";
import { compareAll } from "./hunks.ts";
import { diffText } from "./review.ts";

const LONGEST_DIFF = 120_000;

interface Subject {
  about: string;
  files: Change[];
}

/** The task for a reviewer: the session's changes, or those of a branch or a commit. Nothing if there are none. */
export async function reviewBrief(
  services: OpServices,
  session: Session,
  target: string | undefined,
  actor: Actor,
): Promise<string | undefined> {
  const { title } = services.store.sessions.info(session.id);
  const { about, files } = target
    ? ((await openWork(services, session, target, actor)) ??
      (await revision(new Site(services, checkoutOf(session.cwd).root, actor), session.cwd, target)))
    : {
        about: `the changes that were made for this task: ${title}`,
        files: (await changesOf(services, session, actor)).files,
      };
  const diff = diffText(await compareAll(files));
  if (!diff) return undefined;
  const task = `Review ${about}\nNumber your findings, and begin each with its path:line in the new text.`;
  return withAttachments(task, [{ name: "the changes", text: asData(middleCut(diff, LONGEST_DIFF)) }]).text;
}

/** The branch of an open worktree stands for all that it would land, most of which is not committed yet. */
async function openWork(
  services: OpServices,
  { cwd }: Session,
  branch: string,
  actor: Actor,
): Promise<Subject | undefined> {
  const { store } = services;
  const { checkout } = new Site(services, checkoutOf(cwd).root, actor);
  const root = (await worktreesOf(checkout).catch(() => [])).find((each) => each.branch === branch)?.root;
  const sessionId = root && existsSync(root) && store.worktrees.at(root)?.sessionId;
  if (!sessionId) return undefined;
  const owner = store.sessions.get(sessionId);
  const { files } = await changesOf(services, owner, actor);
  return { about: `the work on the branch ${branch}, committed or not. Its files are in ${owner.cwd}.`, files };
}

/** A branch is compared with where it left this one. If it lies behind, what this one adds to it is reviewed. */
async function revision(site: Site, cwd: string, target: string): Promise<Subject> {
  const { checkout } = site;
  const between = async (from: string, to: string, what: string): Promise<Subject> => ({
    about: `${what}. The working files may differ from it; the git tool reads any commit. It ends at ${to}.`,
    files: await betweenCommits(site, cwd, from, to),
  });
  const [, first, last] = /^(.+?)\.{2,3}(.*)$/.exec(target) ?? [];
  const tip = await checkout.commit(first ? last || "HEAD" : target);
  const commonWith = async (other: string): Promise<string> => {
    const common = await checkout.find("merge-base", await checkout.commit(other), tip);
    if (!common) throw new ToolError(`${target} has no history in common with ${other}.`);
    return common;
  };
  if (first) return between(await commonWith(first), tip, `the commits ${target}`);

  const isBranch =
    target !== "HEAD" &&
    /^refs\/(heads|remotes)\//.test(
      await checkout.text("rev-parse", "--symbolic-full-name", "--verify", "--end-of-options", target),
    );
  const head = await checkout.commit("HEAD");
  if (isBranch && tip !== head) {
    const common = await commonWith("HEAD");
    return common === tip
      ? between(tip, head, `the commits that ${target} lacks`)
      : between(common, tip, `the branch ${target}`);
  }
  const trunk = isBranch && (await trunkBehind(site, tip));
  if (trunk) return between(trunk, tip, `the branch ${target}`);
  return between(await checkout.orEmpty(`${tip}^`), tip, `the commit ${target}`);
}

/** Where a branch left the repository's main line, unless it is that line. */
async function trunkBehind({ checkout }: Site, tip: string): Promise<string | undefined> {
  for (const name of ["refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master"]) {
    const trunk = await checkout.findCommit(name);
    const common = trunk && (await checkout.find("merge-base", trunk, tip));
    if (common && common !== tip) return common;
  }
}
