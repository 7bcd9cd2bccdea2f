// Makes a new worktree fit to work in: its local files, its folders, and the project's set-up command.
import { constants, existsSync, lstatSync } from "node:fs";
import { cp, mkdir, readdir, symlink } from "node:fs/promises";
import { join } from "node:path";
import { oneLine } from "../../protocol/text.ts";
import { readWhole } from "../../tools/changes/overlay.ts";
import { LINKS, updateProvided } from "../../tools/git/provided.ts";
import { ignoredAmong, isPlainPlace } from "../../tools/git/worktree-files.ts";
import { versionOf } from "../../tools/seen-files.ts";
import { ToolError } from "../../tools/tool.ts";
import { OpRunner } from "../ops/runner.ts";
import { type Site, useOf } from "./site.ts";
import { ignoredIn, untrackedIn } from "./work.ts";

const LARGEST_VERSIONED = 2 ** 20;

/** Returns what the user should know. `source` is the checkout that has the folders. */
export async function setUp(site: Site, source: string, cwd: string): Promise<string[]> {
  const { services, root, actor } = site;
  const use = useOf(services, root, actor);
  const [files] = await new OpRunner(services, use).run([{ tool: "worktree", input: { action: "setup" } }], undefined);
  if (!files?.ok) throw new ToolError(`The worktree's local files were not provided. ${files?.text}`);
  const named = (from: string) => services.config.resolve({ env: actor.caller.env, cwd: from }).settings;
  const { worktreeFiles, worktreeFolders = {} } = named(source);
  const notes = worktreeFiles.length > 0 || files.details?.counts?.files ? files.text.split("\n") : [];
  for (const [name, how] of Object.entries(worktreeFolders))
    notes.push(await provideFolder(site, source, name.replace(/^\.\/|\/+$/g, ""), how));
  return [...notes, ...(await runSetUpCommand(site, cwd))];
}

/**
 * A linked folder is a real one that holds a link to each entry. So a pattern such as `node_modules/` ignores it, and
 * removing it never reaches into the main checkout.
 */
async function provideFolder(site: Site, source: string, name: string, how: "clone" | "link"): Promise<string> {
  const { checkout, host, actor } = site;
  const [from, to] = [join(source, name), checkout.realOf(name)];
  const obstacle =
    (!existsSync(`${from}/`) && `${source} has no such folder`) ||
    ((host.git.isDenied(from) || site.isDenied(name)) && "it is denied") ||
    ((!isPlainPlace(checkout, name) || existsSync(to)) && "it is there already, or lies behind a link") ||
    ((await ignoredAmong(checkout, [`${name}/`])).size === 0 && "git does not ignore it");
  if (obstacle) return `Skipped ${name}: ${obstacle}.`;
  await updateProvided(checkout, [[`${name}/`, how === "link" ? LINKS : how]]);
  await mkdir(to, { recursive: true });
  // A file that is denied by its full path would lose that cover in another place.
  const keepsCover = (original: string, copy: string): boolean => {
    actor.signal.throwIfAborted();
    return !host.git.isDenied(original) || host.git.isDenied(copy);
  };
  const cloning = {
    recursive: true,
    verbatimSymlinks: true,
    preserveTimestamps: true,
    mode: constants.COPYFILE_FICLONE,
  };
  await Promise.all(
    (await readdir(from)).map((entry) =>
      how === "link"
        ? symlink(join(from, entry), join(to, entry), "junction")
        : cp(join(from, entry), join(to, entry), { ...cloning, filter: keepsCover }),
    ),
  );
  return `${how === "link" ? "Linked" : "Cloned"} ${name}.`;
}

async function runSetUpCommand(site: Site, cwd: string): Promise<string[]> {
  const { services, actor, checkout } = site;
  const { lone, root, whyHeldBack } = services.workspaces.open(useOf(services, cwd, actor)).host.project();
  const { command, isHeldBack } = lone.worktreeSetup;
  const notes = isHeldBack ? [`This checkout's worktreeSetup was not run. ${whyHeldBack}`] : [];
  if (!command) return notes;

  const present = async () => [...(await ignoredIn(checkout)), ...(await untrackedIn(checkout))];
  const before = new Set(await present());
  const { ok, outcome, output } = await site.run(command, root);
  if (!ok) throw new ToolError(`The set-up command \`${oneLine(command, 80)}\` failed (${outcome}).\n${output}`);
  const made = (await present()).filter((name) => !before.has(name));
  await updateProvided(
    checkout,
    made.map((name) => [name, name.endsWith("/") ? "setup" : versionAt(checkout.realOf(name))]),
  );
  return [...notes, `Ran ${oneLine(command, 80)}.`];
}

/** Tells whether a provided file has changed since. */
export function versionAt(real: string): string {
  const stats = lstatSync(real);
  if (!stats.isFile() || stats.size > LARGEST_VERSIONED) return `${stats.size} ${stats.mtimeMs}`;
  return versionOf(readWhole({ real, shown: real }));
}
