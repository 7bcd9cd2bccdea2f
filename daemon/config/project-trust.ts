// How trust that was given in one checkout of a project holds in the others.
import { existsSync } from "node:fs";
import { join, relative } from "node:path";
import { isError } from "../../protocol/errors.ts";
import { contains } from "../../tools/folder.ts";
import type { Configured } from "../../tools/project.ts";
import type { Grant } from "../store/rights/trust.ts";
import { type Checkout, checkoutOf } from "./files/checkout.ts";
import { PROJECT_FILE } from "./files/project.ts";
import { guardsIn, projectRoot, readTrust, type Trust } from "./trust.ts";

type Placed = Grant & { project: string; folder: string };

export interface Guards {
  /** Blocking hooks that hold here besides those of the files in force. */
  inherited: Configured<"hooks">[];
  /** For each trusted file whose blocking hooks cannot be loaded, why, with the way out. */
  lost: string[];
}

/** The grants that bear on one folder. Its methods read files afresh, and throw if the folder's own are invalid. */
export class ProjectTrust {
  /** The folder of the nearest `.hearth.json` in this checkout, or else the checkout's top. */
  readonly root: string;
  private readonly checkout: Checkout;
  private readonly all: Placed[];
  /** Those of the project, in any checkout, whose folder contains `cwd`. */
  private readonly covering: Placed[];
  private readonly ownGrant: Placed | undefined;
  /** The grant of another checkout that stands in where this one has none. The main checkout's comes first. */
  private readonly lent: Placed | undefined;

  constructor(cwd: string, grants: Grant[]) {
    this.root = projectRoot(cwd);
    this.checkout = checkoutOf(cwd);
    this.all = grants.map((grant) => ({ ...grant, ...(grant.project === undefined && placeOf(grant.root)) }) as Placed);
    this.covering = this.all.filter(
      (grant) => grant.project === this.checkout.project && contains(this.here(grant), cwd),
    );
    this.ownGrant = this.all.find(({ root }) => root === this.root);
    const lenders = this.covering
      .filter((grant) => !this.ownGrant && this.here(grant) !== grant.root && contains(this.root, this.here(grant)))
      .sort((a, b) => b.folder.length - a.folder.length);
    this.lent = lenders.find(isInMainCheckout) ?? lenders[0];
  }

  /** This checkout's files. */
  own(): Trust {
    const { ownGrant, lent, root } = this;
    return readTrust(root, (ownGrant ?? (lent && this.here(lent) === root ? lent : undefined))?.digests);
  }

  /** The trusted files of another checkout, for one whose own are missing or differ, and where their commands run. */
  borrowed(): { trust: Trust; root: string } | undefined {
    const { lent } = this;
    if (!lent || this.own().state === "trusted") return undefined;
    const trust = readIfValid(lent.root, lent);
    return trust?.state === "trusted" ? { trust, root: this.workplace(lent) } : undefined;
  }

  /** What `hearth trust` asks about: this checkout's files, or if it has none, those that it takes from another. */
  toReview(): Trust {
    const { lent } = this;
    const own = this.own();
    const isEmpty = Object.keys(own.digests).length === 0;
    return isEmpty && own.state !== "trusted" && lent && existsSync(lent.root)
      ? readTrust(lent.root, lent.digests)
      : own;
  }

  /** The roots to strike off so that this folder is trusted in no checkout. */
  grantedRoots(): string[] {
    const same = this.covering.filter((grant) => grant === this.lent || this.here(grant) === this.root);
    return [...new Set([...same, ...(this.ownGrant ? [this.ownGrant] : [])].map(({ root }) => root))];
  }

  /** No branch, nested file or later trust in a worktree lifts a blocking hook that was trusted above this folder. */
  guards(inForce: { trust: Trust; root: string } | undefined): Guards {
    const guards: Guards = { inherited: [], lost: this.unprovenClaims() };
    const key = (folder: string, name: string): string => `${folder}\0${name}`;
    const loaded = new Set(inForce && Object.keys(guardsIn(inForce.trust)).map((name) => key(inForce.root, name)));
    const near = this.covering.filter((grant) => grant.root === this.here(grant) || isInMainCheckout(grant));
    // Another worktree's grant binds only where neither this checkout nor the main one has its own.
    const standsIn = (grant: Placed): boolean =>
      [...near, ...this.covering].find(({ folder }) => folder === grant.folder) === grant;
    const binding = this.covering.filter((grant) => near.includes(grant) || standsIn(grant));
    for (const grant of new Set([...(this.ownGrant ? [this.ownGrant] : []), ...binding])) {
      const folder = grant === this.ownGrant ? grant.root : this.workplace(grant);
      if (!mayHaveGuards(grant) || grant.guards?.every((name) => loaded.has(key(folder, name)))) continue;
      const readings = [...new Set([folder, grant.root])].flatMap((root) => readIfValid(root, grant) ?? []);
      const trust = readings.find(({ state }) => state === "trusted");
      if (!trust) {
        const unchanged = readings.find(({ digests }) => digests[PROJECT_FILE] === grant.digests[PROJECT_FILE]);
        if (!unchanged || Object.keys(guardsIn(unchanged)).length > 0) guards.lost.push(whyLost(grant));
        continue;
      }
      for (const [name, hook] of Object.entries(guardsIn(trust))) {
        if (loaded.has(key(folder, name))) continue;
        loaded.add(key(folder, name));
        guards.inherited.push({ ...hook, name, folder, source: join(trust.root, PROJECT_FILE) });
      }
    }
    return guards;
  }

  /** Git works on a guarded repository from here, but the folder has no right to run that repository's hooks. */
  private unprovenClaims(): string[] {
    const { root, project, claimed } = this.checkout;
    if (this.ownGrant || this.lent || !claimed) return [];
    return this.all
      .filter(
        (grant) => grant.project !== project && grant.guards?.length && checkoutOf(grant.root).claimed === claimed,
      )
      .map(
        (grant) =>
          `${root} uses the repository of ${grant.root}, which has blocking hooks, but git does not link the two. ` +
          "If the folder was moved, run `git worktree repair` in it. To work without those hooks, run `hearth trust` in it.",
      );
  }

  /** The counterpart of a grant's folder in this checkout. */
  private here({ folder }: Placed): string {
    return join(this.checkout.root, folder);
  }

  private workplace(grant: Placed): string {
    return existsSync(this.here(grant)) ? this.here(grant) : this.checkout.root;
  }
}

/** The row that records trust in this reading. */
export function grantFor(trust: Trust): Required<Grant> {
  return { root: trust.root, digests: trust.digests, ...placeOf(trust.root), guards: Object.keys(guardsIn(trust)) };
}

export function readIfValid(root: string, { digests }: Grant): Trust | undefined {
  try {
    return readTrust(root, digests);
  } catch (error) {
    if (isError(error, "BadConfig")) return undefined;
    throw error;
  }
}

function placeOf(root: string): { project: string; folder: string } {
  const checkout = checkoutOf(root);
  return { project: checkout.project, folder: relative(checkout.root, root) };
}

function isInMainCheckout({ root, project, folder }: Placed): boolean {
  return root === join(project, folder);
}

/** An earlier release did not record which hooks there were. */
function mayHaveGuards({ guards, digests }: Grant): boolean {
  return guards ? guards.length > 0 : PROJECT_FILE in digests;
}

function whyLost({ root, guards }: Grant): string {
  const hooks = guards ? `its blocking hooks (${guards.join(", ")})` : "any blocking hooks that it had";
  return (
    `What was trusted in ${root} has changed, is invalid or is gone, so ${hooks} cannot be loaded. ` +
    `Review it with \`hearth trust ${root}\`, or do without them: \`hearth trust --revoke ${root}\`.`
  );
}
