import { existsSync, lstatSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import * as z from "zod";
import type { Env } from "../../../protocol/environment.ts";
import { contains, realPathOf, slashed } from "../../folder.ts";
import { isPresent } from "../../sandbox/placeholders.ts";
import { ToolError } from "../../tool.ts";
import type { GitHost } from "./access.ts";
import { filterNames } from "./filter-names.ts";
import { GitFailure, readGit, siteOf } from "./read-git.ts";

export const RepoField = z.string().min(1).optional();

/** One working tree, for the length of one call. A `name` is git's for a file: from the root, with slashes. */
export class Checkout {
  readonly root: string;
  private filters: Promise<string[]> | undefined;

  /** The paths in a call and in its result are relative to `base`. */
  constructor(
    readonly host: GitHost,
    readonly base: string,
    /** For git, such as another index. */
    private readonly variables: Env = {},
  ) {
    if (!existsSync(base)) throw new ToolError(`${base} does not exist.`);
    let root = base;
    for (; !isPresent(join(root, ".git")); root = dirname(root)) {
      if (dirname(root) === root)
        throw new ToolError(`${base} is not in a git repository. Name one with repo, or run git init.`);
    }
    this.root = root;
  }

  static at(host: GitHost, repo: string | undefined): Checkout {
    return new Checkout(host, repo === undefined ? host.folder.root : host.folder.locate(repo).real);
  }

  async bytes(args: string[], input?: string): Promise<Buffer> {
    return this.ask([...(await this.filterOptions()), ...args], input);
  }

  /** The options that turn filters off, for a git whose variable `NOTHING` is empty. */
  async filterOptions(): Promise<string[]> {
    return (await this.filtersOff()).flatMap((filter) =>
      ["clean", "smudge", "process", "required"].map((key) => `--config-env=filter.${filter}.${key}=NOTHING`),
    );
  }

  async text(...args: string[]): Promise<string> {
    return (await this.bytes(args)).toString().replace(/\n$/, "");
  }

  /** For output made with `-z`. */
  async records(...args: string[]): Promise<string[]> {
    return (await this.text(...args)).split("\0").slice(0, -1);
  }

  /** For a question that git answers with exit code 1 when there is nothing. */
  find(...args: string[]): Promise<string | undefined> {
    return this.text(...args).catch(nothingFound);
  }

  findCommit(revision: string): Promise<string | undefined> {
    // `rev-parse` answers ^A with ^ID.
    if (revision.startsWith("^")) return Promise.resolve(undefined);
    return this.find("rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`);
  }

  /** Only ids go on to other commands, so a revision is never an option, a path or a blob. */
  async commit(revision: string): Promise<string> {
    const id = await this.findCommit(revision);
    if (id) return id;
    if (revision === "HEAD") throw new ToolError("There is no commit yet.");
    const hint = existsSync(join(this.base, revision)) ? " A path goes in the place after the revision: OP::PATH." : "";
    throw new ToolError(`There is no commit, branch or tag ${revision}.${hint}`);
  }

  /** One revision, `A..B` or `A...B`, in ids. */
  async range(text: string): Promise<string> {
    const [, from, dots, to] = /^(.*?)(\.{2,3})(.*)$/s.exec(text) ?? [];
    return dots ? `${await this.commit(from || "HEAD")}${dots}${await this.commit(to || "HEAD")}` : this.commit(text);
  }

  /** What to compare with: the revision, or the empty tree where there is none. */
  async orEmpty(revision: string): Promise<string> {
    return (await this.findCommit(revision)) ?? this.text("hash-object", "-t", "tree", "--stdin");
  }

  /** Nothing on a detached head. */
  async branch(): Promise<string | undefined> {
    return (await this.find("symbolic-ref", "--quiet", "HEAD"))?.replace(/^refs\/heads\//, "");
  }

  async gitFolder(): Promise<string> {
    const usual = join(this.root, ".git");
    return existsSync(join(usual, "HEAD")) ? realPathOf(usual) : this.text("rev-parse", "--absolute-git-dir");
  }

  /** Holds a path from a call to the caller's boundaries. To git, a symbolic link is a file of its own. */
  nameOf(path: string): string {
    const place = this.host.folder.locate(isAbsolute(path) || /^~(\/|$)/.test(path) ? path : join(this.base, path));
    const { named = place.real } = place;
    const isLink = lstatSync(named, { throwIfNoEntry: false })?.isSymbolicLink();
    const real = isLink && place.real !== this.root ? join(realPathOf(dirname(named)), basename(named)) : place.real;
    if (!contains(this.root, real))
      throw new ToolError(`${path} is not in the repository ${this.root}. Name its own with repo.`);
    return slashed(relative(this.root, real)) || ".";
  }

  realOf(name: string): string {
    return join(this.root, name);
  }

  admits(name: string): boolean {
    return this.host.folder.admits(this.realOf(name).replace(/[\\/]$/, ""));
  }

  pathOf(name: string): string {
    return slashed(relative(this.base, this.realOf(name))) || ".";
  }

  /** On one line, whatever the name holds. */
  shown(name: string): string {
    const path = this.pathOf(name) + (name.endsWith("/") ? "/" : "");
    return /\p{Cc}/u.test(path) ? JSON.stringify(path) : path;
  }

  /** Filters run only in the trusted project itself, and not where programs are to be confined. */
  filtersOff(): Promise<string[]> {
    this.filters ??= filterNames(this.root, siteOf(this.host, this.root).env, (args) => this.ask(args)).then(
      (names) => {
        if (names.length === 0 || this.isTrusted()) return [];
        if (names.some((name) => name.includes("\ufffd")))
          throw new ToolError("A filter in git's config has a name that is not UTF-8. Rename it.");
        return names;
      },
    );
    return this.filters;
  }

  private isTrusted(): boolean {
    const { isTrusted, root } = this.host.project();
    return isTrusted && !this.host.sandbox && existsSync(root) && new Checkout(this.host, root).root === this.root;
  }

  private ask(args: string[], input?: string): Promise<Buffer> {
    // Neither core.worktree nor a broken .git may lead to other files than those that were judged.
    const variables = { ...this.variables, NOTHING: "", GIT_CEILING_DIRECTORIES: dirname(this.root) };
    return readGit({ ...siteOf(this.host, this.root), variables }, ["--work-tree=.", ...args], input);
  }
}

/** A name as a pathspec that matches nothing else. */
export function literal(name: string): string {
  return /^:|[*?[\\]/.test(name) ? `:(literal)${name}` : name;
}

export function nothingFound(error: unknown): undefined {
  if (error instanceof GitFailure && error.exitCode === 1) return undefined;
  throw error;
}
