import type { Env } from "../../protocol/environment.ts";
import { HearthError } from "../../protocol/errors.ts";
import {
  EFFECTS,
  type Effect,
  LIKE_ONLY_RESTRICTS,
  type Permission,
  type RuleLists,
  type RuleScope,
  subjectOf,
  textOf,
} from "../../protocol/settings/permissions.ts";
import type { Config } from "../config/config.ts";
import { type Checkout, checkoutOf } from "../config/files/checkout.ts";
import { otherToolsAt } from "../config/load-project.ts";
import type { EventLog } from "../log/event-log.ts";
import type { Session } from "../store/sessions.ts";
import type { Store } from "../store/store.ts";

/** One object, since `Config` remembers its work by environment. */
const USER_ONLY = { env: {} };

/** Where rules are kept. */
export interface RuleSources {
  store: Store;
  config: Config;
  log: EventLog;
}

/** The rules that hold in a folder or a session, each in the place where its scope keeps it. */
export class SavedRules {
  /** Where path rules start: the top of this checkout, which no file in it can move. */
  readonly root: string;
  /** Why restrictions that should hold here are missing from the last list. */
  unreadable: string[] = [];
  private readonly checkout: Checkout;

  constructor(
    private readonly sources: RuleSources,
    private readonly cwd: string,
    private readonly env: Env,
    private readonly session?: Session,
  ) {
    this.checkout = checkoutOf(cwd);
    this.root = this.checkout.root;
  }

  /** `ofTurn` are those that came with a prompt. */
  list(ofTurn?: RuleLists): Permission[] {
    const { store } = this.sources;
    const granted = this.session ? store.approvals.granted(this.session.id) : [];
    const all: Permission[] = [
      ...listed(this.listsOf("user"), "user"),
      ...this.ofProject(),
      ...this.ofOtherTools(),
      ...listed(this.listsOf("session"), "session"),
      ...listed(ofTurn, "session"),
      ...[...new Set(granted.map(textOf))].map((rule): Permission => ({ effect: "allow", rule, scope: "always" })),
    ];
    return EFFECTS.flatMap((effect) => all.filter((each) => each.effect === effect));
  }

  /** For a guard outside a turn, which has no earlier reading to go by. */
  listWhole(): Permission[] {
    const all = this.list();
    if (this.unreadable.length > 0) throw new HearthError("BadConfig", this.unreadable.join(" "));
    return all;
  }

  add(effect: Effect, text: string, scope: RuleScope, by: string): Permission {
    const rule = canonical(text);
    if (effect === "allow" && subjectOf(rule)?.kind === "like")
      throw new HearthError("InvalidParams", `Nothing was added: ${LIKE_ONLY_RESTRICTS}.`);
    if (scope === "project") this.sources.store.permissions.save(this.checkout.project, effect, rule);
    else {
      const lists = this.listsOf(scope);
      this.write(scope, { ...lists, [effect]: [...without(lists[effect], rule), rule] }, by);
    }
    return { effect, rule, scope };
  }

  /** Returns what was removed. Without `from`, a rule that guards all projects goes only if there is no nearer one. */
  remove(text: string, by: string, from?: RuleScope): Permission[] {
    const { permissions } = this.sources.store;
    const rule = canonical(text);
    const all = this.list().filter((each) => each.rule === rule && (!from || each.scope === from));
    const foreign = all.find(({ source }) => source)?.source;
    if (foreign) throw new HearthError("InvalidParams", `${rule} comes from ${foreign}. Remove it there.`);
    const nearer = all.filter(({ scope }) => scope !== "user");
    const found = nearer.length > 0 ? nearer : all;
    for (const { scope, effect } of found) {
      if (scope === "project") for (const { root } of this.holders()) permissions.remove(root, rule);
      else if (scope === "always")
        this.sources.log.append(this.session?.id ?? "", by, { type: "approval.revoked", rule });
      else this.write(scope, { ...this.listsOf(scope), [effect]: without(this.listsOf(scope)[effect], rule) }, by);
    }
    return found;
  }

  private ofOtherTools(): Permission[] {
    const { config, store } = this.sources;
    const {
      restrictions = [],
      entries = [],
      broken = [],
    } = otherToolsAt(this.cwd, config.path, store.trust, this.env) ?? {};
    this.unreadable = broken;
    const all = [...restrictions, ...entries.flatMap(({ rules = [], isConfirmed }) => (isConfirmed ? rules : []))];
    return [...new Map(all.map((each) => [`${each.effect} ${each.rule}`, each])).values()];
  }

  private ofProject(): Permission[] {
    const saved = this.holders().flatMap(({ root, mayAllow }) =>
      this.sources.store.permissions.ofProject(root).filter(({ effect }) => mayAllow || effect !== "allow"),
    );
    return [...new Map(saved.map((each) => [`${each.effect} ${each.rule}`, each])).values()].map((each) => ({
      ...each,
      scope: "project",
    }));
  }

  /**
   * The folders whose saved rules hold here. An earlier release saved them under each worktree's own path. A folder
   * that git does not link to the repository that it uses, such as a moved worktree, gets only the restrictions.
   */
  private holders(): { root: string; mayAllow: boolean }[] {
    const { project, claimed } = this.checkout;
    return this.sources.store.permissions.roots().flatMap((root) => {
      if (root === project || root === this.root) return { root, mayAllow: true };
      const other = claimed === undefined ? undefined : checkoutOf(root);
      const isRelated = root === claimed || (other?.root === root && other.claimed === claimed);
      return isRelated ? { root, mayAllow: other?.project === project } : [];
    });
  }

  private listsOf(scope: "user" | "session"): RuleLists {
    const { config, store } = this.sources;
    const holder = scope === "user" ? config.resolve(USER_ONLY) : this.session && store.sessions.get(this.session.id);
    return holder?.settings.permissions ?? {};
  }

  private write(scope: "user" | "session", permissions: RuleLists, by: string): void {
    const { config, store, log } = this.sources;
    if (scope === "user") config.set("permissions", permissions);
    else {
      const { id, settings } = store.sessions.get(this.session?.id ?? "");
      log.append(id, by, { type: "session.updated", settings: { ...settings, permissions } });
    }
  }
}

function listed(lists: RuleLists | undefined, scope: RuleScope): Permission[] {
  return EFFECTS.flatMap((effect) => (lists?.[effect] ?? []).map((text) => ({ effect, rule: canonical(text), scope })));
}

function without(texts: string[] | undefined, rule: string): string[] {
  return (texts ?? []).filter((text) => canonical(text) !== rule);
}

function canonical(text: string): string {
  const subject = subjectOf(text);
  return subject ? textOf(subject) : text;
}
