import * as z from "zod";
import { plural, withoutLogin } from "../../protocol/text.ts";
import { headed } from "../shell/bash.ts";
import { defineTool, type ToolContext, ToolError, type ToolOutput } from "../tool.ts";
import { GitCommand, remarksIn } from "./git-command.ts";
import { commitLines } from "./log.ts";
import type { GitHost } from "./repository/access.ts";
import { Checkout, RepoField } from "./repository/checkout.ts";

const MOST_LISTED = 50;

interface Push {
  branch: string;
  id: string;
  remote: string;
  urls: string[];
  args: string[];
}

export const gitPush = defineTool({
  name: "git_push",
  op: "git-push",
  args: ["remote"],
  description: "Push this branch, unforced. Hooks run, and the receipt is read back from the remote.",
  level: "exec",
  partOf: "bash",
  needsSuccess: true,
  input: z.strictObject({ remote: z.string().min(1).optional(), repo: RepoField }),
  async prepare({ remote: chosen, repo }, context: ToolContext<GitHost>) {
    const checkout = Checkout.at(context, repo);
    const push = await pushOf(checkout, chosen);
    const { branch, id, remote, urls } = push;
    const known = await checkout.findCommit(`refs/remotes/${remote}/${branch}`);
    const range = [id, "--not", known ?? `--remotes=${remote}`, "--"];
    const count = Number(await checkout.text("rev-list", "--count", ...range));
    const commits = await commitLines(checkout, [`-${MOST_LISTED}`, ...range]);
    const text = [
      `Push ${branch} to ${urls.map(withoutLogin).join(" and ")}: ${plural(count, "new commit")} as of the last fetch`,
      ...commits.map((line) => `+ ${line}`),
      ...(count > commits.length ? [`and ${count - commits.length} older`] : []),
    ].join("\n");
    const command = new GitCommand(checkout, [push.args], context);
    const digest = JSON.stringify(push);
    return {
      summary: `git push ${remote} ${branch}`,
      command: command.text,
      preview: { text, digest },
      sandboxed: context.sandbox !== undefined,
      async execute() {
        if (JSON.stringify(await pushOf(checkout, chosen)) !== digest)
          throw new ToolError(
            "Nothing was pushed: the branch or the remote has changed since it was shown. Try again.",
          );
        const output = await context.aroundCommand(command.text, () => command.run());
        if (!output.ok) return { ...output, ...headed("The push failed, and nothing was forced.", output) };
        const receipts = await Promise.all(urls.map((url) => readBack(checkout, url, push, context)));
        const ok = receipts.every((receipt) => receipt.ok);
        const lines = [...receipts.map((receipt) => receipt.text), ...remarksIn(output)];
        if (
          push.args.includes("--set-upstream") &&
          !(await checkout.find("config", "--get", `branch.${branch}.remote`))
        )
          lines.push(`No upstream was set, whatever git says: its config could not be written.`);
        if (ok) lines.push(...(await context.git.pullLines(checkout.root, branch, true)));
        return { ok, text: lines.join("\n"), outcome: ok ? id.slice(0, 8) : "not confirmed", details: { commit: id } };
      },
    };
  },
});

async function pushOf(checkout: Checkout, chosen: string | undefined): Promise<Push> {
  const branch = await checkout.branch();
  if (!branch) throw new ToolError("HEAD is detached. Make a branch first, with git switch -c NAME.");
  const id = await checkout.commit("HEAD");
  const setting = (key: string) => checkout.find("config", "--get", key);
  const remotes = (await checkout.text("remote")).split("\n").filter(Boolean);
  const tracked = await setting(`branch.${branch}.remote`);
  const usual = remotes.find((each) => each === tracked) ?? (remotes.length === 1 ? remotes[0] : undefined) ?? "origin";
  const remote =
    chosen ?? (await setting(`branch.${branch}.pushRemote`)) ?? (await setting("remote.pushDefault")) ?? usual;
  if (!remotes.includes(remote)) {
    const wayOut = remotes.length > 0 ? `Name one of: ${remotes.join(", ")}` : "Add one with git remote add";
    throw new ToolError(`There is no remote ${remote}. ${wayOut}.`);
  }
  const [urls, mapping, style, followsTags] = await Promise.all([
    checkout.text("remote", "get-url", "--push", "--all", "--", remote),
    setting(`remote.${remote}.push`),
    setting("push.default"),
    setting("push.followTags"),
  ]);
  // The bare name is what rules are written for, but a leading + forces, and config can force or redirect the push.
  const isPlain = /^\w/.test(branch) && !mapping && style !== "upstream" && style !== "tracking";
  const args = [
    "push",
    ...(tracked ? [] : ["--set-upstream"]),
    ...(followsTags === undefined ? [] : ["--no-follow-tags"]),
    ...(remote.startsWith("-") ? ["--"] : []),
    remote,
    isPlain ? branch : `refs/heads/${branch}:refs/heads/${branch}`,
  ];
  return { branch, id, remote, urls: urls.split("\n"), args };
}

async function readBack(
  checkout: Checkout,
  url: string,
  { branch, id }: Push,
  context: ToolContext<GitHost>,
): Promise<ToolOutput> {
  const ref = `refs/heads/${branch}`;
  const quiet = { ...context, onOutput: () => {} };
  const { ok, text } = await new GitCommand(checkout, [["ls-remote", "--", url, ref]], quiet).run();
  const where = withoutLogin(url);
  if (!ok)
    return { ok, text: `git reported the push as done, but ${where} could not be read back.\n${withoutLogin(text)}` };
  const there = text.split("\n").find((line) => line.endsWith(`\t${ref}`));
  if (there?.startsWith(id)) return { ok, text: `Pushed. Read back from ${where}: ${branch} is at ${id.slice(0, 8)}.` };
  const found = there ? `at ${there.slice(0, 8)}` : "missing";
  return {
    ok: false,
    text: `git reported the push of ${id.slice(0, 8)} as done, but ${branch} is ${found} on ${where}.`,
  };
}
