import { existsSync, readFileSync } from "node:fs";
import { devNull } from "node:os";
import { dirname, join, resolve } from "node:path";
import { contains, realPathOf } from "../folder.ts";
import type { Checkout } from "../git/repository/checkout.ts";
import { disarmingOptions, findGit, PLAIN_DIFF, VARIABLES } from "../git/repository/read-git.ts";
import { quote } from "../system-shell.ts";
import { hasAny, splitArguments } from "./arguments.ts";
import { freePath } from "./paths.ts";

const DIFF = `-p -w -b -U? --patch --unified? --stat? --numstat --shortstat --summary --name-only --name-status --no-color
  --no-renames --no-ext-diff --ignore-all-space --word-diff`;
const LOG = `${DIFF} -0 -i -n= --max-count= --skip= --oneline --graph --all --branches --tags --remotes --decorate? --format?
  --pretty? --abbrev-commit --date= --since= --until= --after= --before= --author= --grep= --reverse --merges
  --no-merges --first-parent --follow`;

/** Each subcommand's options, and those that it is given besides so that it starts no other program. */
const SUBCOMMANDS = new Map<string, { options: string; added?: string[] }>(
  Object.entries({
    branch: { options: "-a -r -v --all --remotes --verbose --list --show-current" },
    diff: { options: `${DIFF} --cached --staged --check --exit-code --quiet`, added: PLAIN_DIFF },
    log: { options: LOG, added: PLAIN_DIFF },
    "ls-files": { options: "-c -d -o --cached --deleted --others --exclude-standard --full-name" },
    "rev-parse": { options: "--short? --verify --abbrev-ref --show-toplevel --is-inside-work-tree" },
    show: { options: `${DIFF} --oneline --format? --pretty? --abbrev-commit --date= -s --no-patch`, added: PLAIN_DIFF },
    status: {
      options: "-s -b -u? --short --branch --long --porcelain? --untracked-files? --ignored",
      added: ["--ignore-submodules=dirty"],
    },
  }),
);

/** Beyond what `readGit` turns off. A format can ask for a signature to be checked, and a remerge runs merge drivers. */
const SETTINGS = [
  ...["gpg", "gpg.openpgp", "gpg.x509", "gpg.ssh"].map((section) => `${section}.program=${devNull}`),
  "diff.submodule=short",
  "status.submoduleSummary=false",
  "log.diffMerges=separate",
  "log.follow=false",
].flatMap((setting) => ["-c", setting]);

const NAMES_ONLY = ["--name-only", "-z", "--no-renames", "--no-relative"];

/** Whether git, given these words in the checkout's `base`, only reads, and shows nothing of a restricted file. */
export async function gitOnlyReads(words: string[], checkout: Checkout): Promise<boolean> {
  const [name = "", ...args] = words.slice(words[0] === "--no-pager" ? 1 : 0);
  const known = SUBCOMMANDS.get(name);
  const found = known && splitArguments(args, known.options);
  // An operand of `git branch` is a branch to make.
  if (!found || (name === "branch" && found.operands.length > 0)) return false;
  // Given a path outside the repository, `git diff` compares any two files.
  if (!found.operands.every((word) => freePath(word, checkout.base, checkout.host.folder))) return false;
  const showsContent =
    name === "diff" || name === "show" || (name === "log" && hasAny(found, "-p -U --patch --unified --word-diff"));
  if (!showsContent) return true;
  // Either would keep `namesShown` from seeing all names: a file's earlier ones, or any if -s is in a cluster.
  if (hasAny(found, "--follow") || args.some((word) => /^-[a-z]{2}/i.test(word))) return false;

  const [only = ""] = found.operands;
  if (name === "show" && args.length === 1 && only.includes(":")) return isFreeBlob(only, checkout);
  for (const word of found.operands) if (!(await isCommitOrPath(word, checkout))) return false;
  return (await namesShown(name, args, checkout)).every((each) => isFree(each, checkout));
}

function isFree(name: string, checkout: Checkout): boolean {
  return !name.split("/").includes("..") && checkout.admits(name);
}

/** For `REVISION:PATH`. The revision must not be the id of a tree, below which the path would name another file. */
async function isFreeBlob(word: string, checkout: Checkout): Promise<boolean> {
  const [, revision = "", name = ""] = /^([^:{]+):((?!\.\.?\/).+)$/.exec(word) ?? [];
  return name !== "" && isFree(name, checkout) && (await checkout.findCommit(revision)) !== undefined;
}

/** A blob or a tree that is named by its id would show content under no name. */
async function isCommitOrPath(word: string, checkout: Checkout): Promise<boolean> {
  if (/[:{]|^\^|\^[!@-]/.test(word)) return false;
  for (const end of word.split(/\.{2,3}/).filter(Boolean)) {
    if (await checkout.findCommit(end)) continue;
    if (await checkout.find("rev-parse", "--quiet", "--verify", "--end-of-options", end)) return false;
  }
  return true;
}

/** Puts the same question to git, for the names alone: both ends of each rename, against each parent of a merge. */
async function namesShown(name: string, args: string[], checkout: Checkout): Promise<string[]> {
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const selecting = args
    .slice(0, end)
    .filter(
      (word) => !/^(-s|--(no-patch|name-status|check|exit-code|quiet|oneline|(format|pretty)(=.*)?))$/s.test(word),
    )
    .map((word) => (word === "--graph" ? "--topo-order" : word));
  const listing = name === "diff" ? NAMES_ONLY : [...NAMES_ONLY, "-m", "--format="];
  const site = ["-C", checkout.base, `--git-dir=${join(checkout.root, ".git")}`, `--work-tree=${checkout.root}`];
  return checkout.records(...site, ...SETTINGS, name, ...PLAIN_DIFF, ...listing, ...selecting, ...args.slice(end));
}

/** False if the checkout's `.git` borrows the history of another repository, other than as one of its worktrees. */
export async function ownsItsHistory(checkout: Checkout): Promise<boolean> {
  const [own = "", common = ""] = (await checkout.text("rev-parse", "--git-dir", "--git-common-dir"))
    .split("\n")
    .map((path) => realPathOf(resolve(checkout.root, path)));
  if (existsSync(join(common, "objects/info/alternates"))) return false;
  if (contains(checkout.root, common)) return contains(checkout.root, realPathOf(join(common, "objects")));
  if (dirname(own) !== join(common, "worktrees")) return false;
  return realPathOf(dirname(resolve(own, readFileSync(join(own, "gitdir"), "utf8").trim()))) === checkout.root;
}

/** A shell function that stands in for git, and runs nothing that the repository's config names. */
export async function disarmedGit(checkout: Checkout, commands: string[][]): Promise<string> {
  const { root, host } = checkout;
  // Only if it may refresh the times in its index does git leave files that were merely touched out of a list of names.
  const listsNames = commands.some(
    (words) => words.includes("diff") && words.some((word) => word.startsWith("--name-")),
  );
  const git = [
    findGit(host.env),
    `--git-dir=${join(root, ".git")}`,
    `--work-tree=${root}`,
    ...disarmingOptions(host.env),
    ...SETTINGS,
    ...(await checkout.filterOptions()),
    ...(listsNames ? ["-c", "diff.autoRefreshIndex=true"] : []),
  ];
  const variables = Object.entries({ ...VARIABLES, NOTHING: "" }).map(([name, value]) => `${name}=${value}`);
  const cases = [...SUBCOMMANDS].map(
    ([name, { added = [] }]) => `${name}) shift; set -- ${[name, ...added].join(" ")} "$@";;`,
  );
  return `git() { [ "$1" != --no-pager ] || shift; case $1 in ${cases.join(" ")} esac; ${[...variables, ...git.map(quote)].join(" ")} "$@"; }`;
}
