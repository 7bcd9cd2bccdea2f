import { resolve } from "node:path";
import { columns } from "../../../protocol/text.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { printableLine, visible } from "../../display/printable.ts";
import type { Hearth, Result } from "../../sdk/index.ts";
import { confirm } from "../io/ask.ts";
import { hasTerminal, note, print } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth trust [DIR] [--user] [--yes | --revoke | --list]",
  details: "Shows the commands that a project configures, and asks whether they may run. A change to them suspends it.",
  example: "hearth trust",
  flags: {
    yes: { short: "y", about: "Do not ask" },
    revoke: { about: "Take the trust back" },
    user: { about: "Only your own allow rules, hooks and servers from Claude Code and Codex" },
    list: { about: "List the trusted projects" },
  },
  words: [0, 1],
  async run([folder = "."], { user, ...flags }) {
    if (Object.keys(flags).length > 1) throw new UsageError("Give only one of --yes, --revoke and --list.");
    const cwd = resolve(folder);
    await withHearth((hearth) => {
      if (flags.list) return list(hearth);
      return user ? ownFiles(hearth, cwd, flags) : flags.revoke ? revoke(hearth, cwd) : grant(hearth, cwd, flags.yes);
    });
    return EXIT.done;
  },
});

async function grant(hearth: Hearth, cwd: string, yes: boolean | undefined): Promise<void> {
  const { root, state, sources, others = [], digest } = await hearth.call("trust/get", { cwd });
  const project = printableLine(root);
  for (const warning of (await hearth.call("config/get", { cwd })).warnings) note(printableLine(warning));
  if (state === "suspended") print(`${project} has changed since you trusted it.`);
  if (sources.length + others.length === 0) print(`${project} configures nothing that runs.`);
  for (const { name, description } of sources) {
    print(visible([`From ${name} in ${project}:`, ...description].join("\n  ")));
  }
  showOthers(others);
  if (state === "trusted" && others.length === 0) return note("It is already trusted.");
  if (sources.length + others.length > 0)
    print("These run with your rights, as do the project's scripts that they call.");
  print("Trust also lets language servers start here, which may run the project's code.");
  await requireYes("Trust this project?", yes);
  await hearth.call("trust/grant", { cwd, digest });
  note(`Trusted ${project}.`);
}

async function ownFiles(hearth: Hearth, cwd: string, flags: { yes?: boolean; revoke?: boolean }): Promise<void> {
  if (flags.revoke) {
    const { revoked } = await hearth.call("trust/revoke", { cwd, only: "user" });
    return note(`Your own entries from other tools ${revoked ? "are no longer" : "were not"} in force.`);
  }
  const { others = [], digest } = await hearth.call("trust/get", { cwd });
  const own = others.filter(({ isUsers }) => isUsers);
  if (own.length === 0) return note("Nothing in your own files waits to be confirmed.");
  showOthers(own);
  await requireYes("Use these in every project?", flags.yes);
  await hearth.call("trust/grant", { cwd, digest, only: "user" });
  note("Confirmed.");
}

function showOthers(others: NonNullable<Result<"trust/get">["others"]>): void {
  for (const { path, isUsers, description } of others)
    print(
      visible(
        [`From ${isUsers ? "your own " : ""}${path}${isUsers ? ", for every project" : ""}:`, ...description].join(
          "\n  ",
        ),
      ),
    );
}

async function requireYes(question: string, yes: boolean | undefined): Promise<void> {
  if (!yes && !hasTerminal()) throw new Error("Nothing was trusted: there is no terminal to ask on. Add --yes.");
  if (!yes && !(await confirm(question))) throw new Error("Nothing was trusted.");
}

async function revoke(hearth: Hearth, cwd: string): Promise<void> {
  const { root, revoked } = await hearth.call("trust/revoke", { cwd });
  note(`${printableLine(root)} ${revoked ? "is no longer" : "was not"} trusted.`);
}

async function list(hearth: Hearth): Promise<void> {
  const { projects } = await hearth.call("trust/list", {});
  const rows = projects.map(({ root, state, at }) => [state, new Date(at).toISOString().slice(0, 10), root]);
  if (rows.length === 0) note("No project is trusted.");
  else print(columns(rows.map((row) => row.map(printableLine))));
}
