import { setTimeout as sleep } from "node:timers/promises";
import type { Env } from "../../../protocol/environment.ts";
import { messageOf } from "../../../protocol/errors.ts";
import type { EventOf } from "../../../protocol/events/events.ts";
import type { Address } from "../../../protocol/wire/address.ts";
import { Folder } from "../../../tools/folder.ts";
import { withSafePath } from "../../../tools/sandbox/sandbox.ts";
import { findShell } from "../../../tools/system-shell.ts";
import { loadProject } from "../../config/load-project.ts";
import { commandEnv } from "../../config/secrets.ts";
import { DAEMON_NAME } from "../../log/caller.ts";
import type { TurnServices } from "../../turn/services.ts";
import { sandboxFor } from "../../workspaces/sandbox.ts";
import { type Alert, alertOf } from "./alert.ts";
import type { AlertEvent } from "./cause.ts";
import { showOnDesktop } from "./desktop.ts";
import { runToEnd } from "./program.ts";
import { postToWebhook } from "./webhook.ts";

/** Long enough for questions that come together to gather, and for one that nobody can answer to be denied. */
const GATHER_MS = 700;
/** How long deliveries may hold up a daemon that is stopping. */
const LAST_CHANCE_MS = 8000;

type AlertServices = Pick<TurnServices, "store" | "config" | "log"> & { address: Address };

/** Tells the desktop, the webhook and the notifiers. None of them waits for another. */
export class Alerts {
  /** The open questions that an alert has stood for, by session. */
  private readonly announced = new Map<string, string[]>();
  private readonly outOfTime = new AbortController();

  constructor(
    private readonly services: AlertServices,
    private readonly closing: AbortSignal,
  ) {
    const countDown = (): void => void setTimeout(() => this.outOfTime.abort(), LAST_CHANCE_MS).unref();
    if (closing.aborted) countDown();
    else closing.addEventListener("abort", countDown);
  }

  async raise(event: AlertEvent, env: Env): Promise<void> {
    const { store } = this.services;
    const { sessionId } = event;
    if (event.type === "turn.ended") this.announced.delete(sessionId);
    if (event.type === "approval.requested" && !(await this.isFirstToWait(event))) return;
    const alert = alertOf(event, store.sessions.info(sessionId), this.announced.get(sessionId)?.length ?? 0);
    await this.attempt(alert, "anyone", () => this.deliver(alert, env));
  }

  private async isFirstToWait({ sessionId, approvalId }: EventOf<"approval.requested">): Promise<boolean> {
    await sleep(GATHER_MS, undefined, { signal: this.closing }).catch(() => {});
    const open = this.services.store.approvals.open(sessionId).map((approval) => approval.approvalId);
    if (!open.includes(approvalId)) return false;
    const isKnown = this.announced.get(sessionId)?.some((id) => open.includes(id));
    this.announced.set(sessionId, open);
    return !isKnown;
  }

  private async deliver(alert: Alert, callerEnv: Env): Promise<void> {
    const { store, config, address } = this.services;
    const { signal } = this.outOfTime;
    const { settings } = config.resolve({ env: callerEnv });
    const { webhookURL, desktopAlerts } = settings;
    const env = commandEnv(callerEnv, settings);
    const host = { folder: new Folder(address.home, undefined), env, signal, processes: store.processes.ledger({}) };
    // Nobody chose the desktop's program, so it must not be one that the model wrote.
    const safeEnv = (): Env => withSafePath(env, sandboxFor(alert.folder, settings, env, address));

    const tellNotifiers = async (): Promise<unknown> => {
      const { notifiers, root: cwd } = loadProject(alert.folder, config.path, store.trust, env);
      const { program, args } = findShell(env);
      const stdin = `${JSON.stringify(alert)}\n`;
      const told = notifiers
        .filter(({ on }) => on === "alerts")
        .map(({ name, command }) =>
          this.attempt(alert, `the notifier ${name}`, () =>
            runToEnd({ program, args: [...args, command], cwd, stdin }, host),
          ),
        );
      return Promise.all(told);
    };
    await Promise.all([
      desktopAlerts &&
        this.attempt(alert, "the desktop (the setting desktopAlerts)", () =>
          showOnDesktop(alert, { ...host, env: safeEnv() }),
        ),
      webhookURL &&
        this.attempt(alert, "the webhook (the setting webhookURL)", () =>
          postToWebhook(alert, webhookURL, env, signal),
        ),
      this.attempt(alert, "the notifiers", tellNotifiers),
    ]);
  }

  private async attempt({ sessionId }: Alert, receiver: string, send: () => Promise<unknown>): Promise<void> {
    const { store, log } = this.services;
    try {
      await send();
    } catch (error) {
      const text = `An alert did not reach ${receiver}: ${messageOf(error)}`;
      await store.whenWritable();
      log.append(sessionId, DAEMON_NAME, { type: "notice", level: "warning", text });
    }
  }
}
