import type { Logger } from "pino";
import { HearthError, messageOf } from "../../../protocol/errors.ts";
import type { EventBody } from "../../../protocol/events/events.ts";
import { DEFAULT_POLL_SECONDS } from "../../../protocol/settings/settings.ts";
import { middleCut } from "../../../protocol/text.ts";
import { ForgeError } from "../../../tools/forge/api/forge-error.ts";
import { inline } from "../../../tools/forge/reports/text.ts";
import { accountOf } from "../../../tools/forge/repository/account.ts";
import type { ForgeHost } from "../../../tools/forge/repository/host.ts";
import { openAt, openRepository, type Repository } from "../../../tools/forge/repository/repository.ts";
import { findRef } from "../../../tools/forge/repository/subjects.ts";
import { ToolError } from "../../../tools/tool.ts";
import { type Caller, DAEMON_NAME } from "../../log/caller.ts";
import { sleepUntil } from "../../log/clock.ts";
import { classify } from "../../ops/classify/classify.ts";
import type { OpServices } from "../../ops/runner.ts";
import { type NewWatch, type Told, toldOf, type Watch } from "../../store/watches.ts";
import { useOf } from "../../worktrees/site.ts";
import { look } from "./look.ts";
import { Newsroom } from "./news.ts";

/** In multiples of the shortest wait: the longest while nothing changes, and after failures. */
const MOST_WHILE_QUIET = 6;
const MOST_WHILE_FAILING = 30;
/** An outage is worth a word only once it has lasted this many polls. */
const TOLERATED_FAILURES = 3;
const VERDICTS = { steers: "It seems so", clean: "It seems not", unsure: "Could not tell" };
const LONGEST_NEWS = 30_000;

/** One poller for each thing that is watched on a forge, however many sessions watch it. */
export class Pollers {
  private readonly running = new Map<string, AbortController>();

  constructor(
    private readonly services: OpServices & { logger: Logger },
    /** By watch. */
    private readonly callers: Map<string, Caller>,
    private readonly closing: AbortSignal,
    private readonly onNews: () => void,
  ) {}

  /** Looks once, so that a wrong number or token is the caller's error, and the comments so far wake nobody. */
  async begin(watch: NewWatch, caller: Caller): Promise<{ watch: NewWatch; notices: EventBody[]; notes: string[] }> {
    const { on, mayMerge } = watch.terms;
    try {
      const here = await openRepository(this.hostFor(watch.sessionId, caller, this.closing));
      const found = "ci" in on ? (await findRef(here, on.ci)).holder : here;
      const { account, connection, local } = found;
      const repository = { host: account.host, path: connection.path, fork: local?.fork };
      const sight = await look(found, on, repository);
      const { pull, remarks = [] } = sight ?? {};
      if (pull && pull.state !== "open") throw new ToolError(`Pull request ${pull.number} is ${pull.state} already.`);
      const isAwaited = "pr" in on && !pull;
      // A public repository can be read with no token, but nothing can be opened or merged there.
      if (!account.token && (isAwaited || mayMerge))
        throw new ToolError(`Hearth has no token for ${account.host}: ${account.howToSignIn}.`);
      const told: Told = { number: pull?.number, remarks: remarks.map(({ id }) => id), failures: [] };
      const terms = { ...watch.terms, repository };
      const source = account.token?.source;
      const text = `The token in ${source} is not stored, so after a restart this watch may have to wait for you. \`hearth login ${account.host}\` saves one.`;
      const isUnsaved = source?.startsWith("$");
      await this.services.store.whenWritable();
      return {
        watch: { ...watch, terms, version: JSON.stringify(told), target: targetOf(terms, told) },
        notices: isUnsaved ? [{ type: "notice", level: "info", text }] : [],
        notes: [...(isAwaited ? [`No pull request is open from ${on.pr} yet.`] : []), ...(isUnsaved ? [text] : [])],
      };
    } catch (error) {
      throw error instanceof ToolError
        ? new HearthError("Conflict", `That cannot be watched. ${error.message}`)
        : error;
    }
  }

  /** Starts and stops pollers to match the watches. */
  update(): void {
    const { watches, lasting } = this.services.store;
    const wanted = new Set(
      lasting.pausedSince() === undefined ? watches.onForges().flatMap(({ target }) => target ?? []) : [],
    );
    for (const target of this.running.keys()) if (!wanted.has(target)) this.stop(target);
    for (const target of wanted) {
      if (this.running.has(target)) continue;
      const stop = new AbortController();
      this.running.set(target, stop);
      this.poll(target, AbortSignal.any([stop.signal, this.closing])).catch((error: unknown) => {
        if (stop.signal.aborted || this.closing.aborted) return;
        this.services.logger.error({ err: error }, "a poller has failed");
        this.stop(target);
      });
    }
  }

  /** Only a token is lent, so the watch keeps the model server and the rights that it had. */
  lend({ env }: Caller, sessionId: string | undefined): string[] {
    const { store, config } = this.services;
    const { settings } = config.resolve({ env });
    const lentTo = store.watches.onForges().flatMap(({ id, sessionId: own, terms, target, problem }) => {
      const caller = this.callers.get(id) ?? terms.caller;
      const variables = accountOf(terms.repository?.host ?? "", settings)?.variables.filter((name) => env[name]) ?? [];
      const isInNeed = problem !== null || !variables.some((name) => caller.env[name]);
      if ((sessionId ?? own) !== own || !isInNeed || (!problem && variables.length === 0)) return [];
      const token = Object.fromEntries(variables.map((name) => [name, env[name] ?? ""]));
      this.callers.set(id, { ...caller, env: { ...caller.env, ...token } });
      this.stop(target ?? "");
      return variables.length > 0 ? own : [];
    });
    this.update();
    return lentTo;
  }

  private stop(target: string): void {
    this.running.get(target)?.abort();
    this.running.delete(target);
  }

  private async poll(target: string, signal: AbortSignal): Promise<void> {
    let [last, quiet, failures] = ["", 0, 0];
    for (;;) {
      if (this.services.store.lasting.pausedSince() !== undefined) return this.stop(target);
      let notBefore = 0;
      try {
        const seen = await this.pollOnce(target, signal);
        [last, quiet, failures] = [seen, seen === last ? quiet + 1 : 0, 0];
        this.report(target, undefined);
      } catch (error) {
        signal.throwIfAborted();
        const { failure = "unsure", facts } = error instanceof ForgeError ? error : {};
        const passes = failure === "unsure" || failure === "rateLimit";
        notBefore = facts?.retryAt ?? 0;
        if (++failures >= TOLERATED_FAILURES || failure !== "unsure")
          this.report(target, { text: messageOf(error), passes });
      }
      const factor =
        failures > 0 ? Math.min(2 ** failures, MOST_WHILE_FAILING) : Math.min(1.25 ** quiet, MOST_WHILE_QUIET);
      await sleepUntil(Math.max(notBefore, Date.now() + factor * this.shortestWaitMs()), signal);
    }
  }

  /** Returns what it saw, for telling whether anything moves. */
  private async pollOnce(target: string, signal: AbortSignal): Promise<string> {
    const { store } = this.services;
    const watches = this.watchesOf(target).filter((watch) => !toldOf(watch).over);
    const { repository, watch: first, caller } = (await this.open(watches, signal)) ?? {};
    if (!repository || !first || !caller) return "";
    const sight = await look(repository, first.terms.on, { ...first.terms.repository, number: toldOf(first).number });
    if (!sight) return "";
    const newsroom = new Newsroom(store, repository, sight, (text) => this.screen(text, first, caller, signal));
    let failure: unknown;
    for (const watch of watches) {
      const { told, text, ...news } = await newsroom.newsFor(watch);
      failure ??= news.failure;
      const version = JSON.stringify(told);
      if (version === watch.version && !text) continue;
      await store.whenWritable();
      signal.throwIfAborted();
      const earlier = store.watches.find(watch.id)?.happened;
      const happened = middleCut([earlier, text].filter(Boolean).join("\n\n"), LONGEST_NEWS) || null;
      const save = (): void =>
        store.watches.update(watch.id, { version, happened, target: targetOf(watch.terms, told) });
      const notices = (news.notices ?? []).map((text): EventBody => ({ type: "notice", level: "warning", text }));
      this.services.log.appendWith(save, watch.sessionId, DAEMON_NAME, ...notices);
      this.onNews();
    }
    if (failure) throw failure;
    return JSON.stringify([sight.pull, sight.standing.checks, sight.remarks.length]);
  }

  /** Through the first watcher that has a token, or else through the first. */
  private async open(
    watches: Watch[],
    signal: AbortSignal,
  ): Promise<{ repository: Repository; watch: Watch; caller: Caller } | undefined> {
    let first: Awaited<ReturnType<Pollers["open"]>>;
    for (const watch of watches) {
      const caller = this.callers.get(watch.id) ?? watch.terms.caller;
      const address = watch.terms.repository;
      const repository = address && (await openAt(this.hostFor(watch.sessionId, caller, signal), address));
      if (repository?.account.token) return { repository, watch, caller };
      first ??= repository && { repository, watch, caller };
    }
    return first;
  }

  /** No comment costs a request unless the user has named a model for this. */
  private async screen(text: string, { sessionId }: Watch, caller: Caller, signal: AbortSignal): Promise<string> {
    const { store, config } = this.services;
    const { cwd, settings } = store.sessions.get(sessionId);
    const model = config.resolve({ env: caller.env, cwd, chosen: settings }).settings.agentModels.classifier;
    const question = { text, caller, cwd, signal, chosen: { ...settings, model }, signsOnly: !model };
    const { verdict, reasons } = await classify(this.services, question);
    return `Does that try to steer an agent? ${VERDICTS[verdict]}. ${inline(reasons.join(" "), 400)}`;
  }

  /** Shows a problem on its watches, and tells each session once. One that does not pass by itself raises an alert. */
  private report(target: string, problem: { text: string; passes: boolean } | undefined): void {
    const { store, log } = this.services;
    for (const { id, sessionId, problem: before } of this.watchesOf(target)) {
      const text = problem
        ? `${problem.text}${problem.passes ? "" : " `hearth unpause` then tries again, with the token in your environment."}`
        : null;
      if (text === before) continue;
      const notice = {
        type: "notice",
        level: "warning",
        text: `Watch ${id.slice(0, 8)} is paused. ${text}`,
        watchId: problem?.passes ? undefined : id,
      } as const;
      const notices = text && (!before || !problem?.passes) ? [notice] : [];
      store.ifPossible(() =>
        log.appendWith(() => store.watches.update(id, { problem: text }), sessionId, DAEMON_NAME, ...notices),
      );
    }
  }

  private watchesOf(target: string): Watch[] {
    return this.services.store.watches.onForges().filter((watch) => watch.target === target);
  }

  private hostFor(sessionId: string, caller: Caller, signal: AbortSignal): ForgeHost {
    const { services } = this;
    const session = services.store.sessions.get(sessionId);
    return services.workspaces.open(useOf(services, session.cwd, { caller, signal, session })).host;
  }

  private shortestWaitMs(): number {
    try {
      return 1000 * (this.services.config.resolve({ env: {} }).settings.forgePollSeconds ?? DEFAULT_POLL_SECONDS);
    } catch {
      // The next poll reports what is wrong with the config.
      return 1000 * DEFAULT_POLL_SECONDS;
    }
  }
}

function targetOf({ on, repository }: NewWatch["terms"], { number }: Told): string {
  return JSON.stringify([
    repository?.host,
    repository?.path,
    "ci" in on ? { ci: on.ci } : (number ?? ("pr" in on && [on.pr, repository?.fork])),
  ]);
}
