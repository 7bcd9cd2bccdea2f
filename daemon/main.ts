import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import type { Logger } from "pino";
import { type Env, minimalEnv } from "../protocol/environment.ts";
import { messageOf } from "../protocol/errors.ts";
import { DEFAULT_SETTINGS } from "../protocol/settings/settings.ts";
import { VERSION } from "../protocol/version.ts";
import { announceWarmed } from "../protocol/warmed.ts";
import { type Address, addressOf, DAEMON_EXIT_LOCKED, statePaths } from "../protocol/wire/address.ts";
import { watchFiles } from "./config/watch.ts";
import { createLogger } from "./logger.ts";
import { createParts } from "./parts.ts";
import { Background } from "./processes/background.ts";
import { Lifecycle } from "./server/lifecycle.ts";
import type { Daemon } from "./server/requests/handler.ts";
import { Server } from "./server/server.ts";
import { Listener } from "./server/socket.ts";
import { endProcessesOf, recover } from "./sessions/recovery.ts";
import { tryLock } from "./store/sqlite/lock.ts";

const START_MS = 600;
const STICKY = 0o1000;
const SOCKET_CHECK_MS = 1000;
const CONFIG_CHECK_MS = 1000;

async function main(): Promise<void> {
  // The client that started the daemon stops reading these once it is up.
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});

  const address = addressOf(process.env);
  const env = minimalEnv(process.env);
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  // The daemon's own `ps` must not come from a project's folder, where a confined command can write.
  if (process.platform !== "win32") process.env.PATH = `/usr/bin:/bin:${env.PATH ?? "/sbin"}`;
  mkdirSync(address.home, { recursive: true, mode: 0o700 });
  if (!(statSync(address.home).mode & STICKY)) chmodSync(address.home, 0o700);
  process.chdir(address.home);

  const paths = statePaths(address.home);
  const lock = tryLock(paths.lock);
  if (!lock) {
    process.stderr.write(`A daemon is already running for ${address.home}.\n`);
    process.exit(DAEMON_EXIT_LOCKED);
  }
  process.on("exit", () => lock.release());
  writeFileSync(paths.pid, String(process.pid), { mode: 0o600 });
  const logger = createLogger(paths.log);
  const { ino } = statSync(paths.lock);
  const holdsLock = (): boolean => statSync(paths.lock, { throwIfNoEntry: false })?.ino === ino;
  await serve(address, env, logger, holdsLock);
  // Nothing in memory can be trusted after one, and the next daemon recovers from the log.
  process.on("uncaughtException", (error) => {
    logger.fatal({ err: error }, "uncaught exception");
    process.exit(1);
  });
  logger.info({ version: VERSION, socket: address.socket }, "daemon started");
  process.stdout.write(`Hearth ${VERSION} is listening on ${address.socket}\n`);
}

async function serve(address: Address, env: Env, logger: Logger, holdsLock: () => boolean): Promise<void> {
  const paths = statePaths(address.home);
  const background = new Background();
  const parts = createParts(address, env, logger, background);
  const { store, config, log, turns } = parts;
  await recover(store, log, logger);

  const token = randomBytes(32).toString("hex");
  writeFileSync(paths.token, token, { mode: 0o600 });
  writeFileSync(paths.lastSocket, address.socket, { mode: 0o600 });

  const server = new Server(env);
  const idleExitSeconds = (): number => {
    try {
      return config.resolve({ env }).settings.idleExitSeconds;
    } catch {
      // Whoever next uses the config is told what is wrong with it.
      return DEFAULT_SETTINGS.idleExitSeconds;
    }
  };
  const exit = async (): Promise<void> => {
    clearInterval(socketCheck);
    if (holdsLock()) listener.close();
    try {
      await background.close();
      await endProcessesOf(store, {});
      await server.sayFarewell();
      store.close();
      logger.info("daemon stopped");
    } finally {
      process.exit(0);
    }
  };
  const control = new Lifecycle({ address, token, server, turns, background, idleExitSeconds, exit });
  const daemon: Daemon = { ...parts, control };
  turns.on("change", () => server.closeFinished(daemon));
  log.onAppended((event) => event.type === "assistant.message" && announceWarmed());
  const listener = new Listener(address, (socket) => server.accept(socket, daemon));
  await listener.open();
  turns.takeUp();
  await Promise.all([parts.landings.takeUp(), parts.watches.takeUp()]);
  const socketCheck = setInterval(() => {
    // With the lock's file gone, as when the state folder is deleted, the socket's path may be another daemon's.
    if (!holdsLock()) control.stop("idle");
    else if (listener.isDeleted) {
      listener.open().catch((error: unknown) => {
        logger.error({ err: error }, "cannot listen again");
        control.stop("idle");
      });
    }
  }, SOCKET_CHECK_MS);

  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) {
    process.on(signal, () => control.stop(turns.isDraining ? "now" : "drained"));
  }
  control.watchIdleness();
  // Loading the watcher would hold up the request that the daemon was started for.
  setTimeout(() => {
    control.watchIdleness();
    void watchFiles([config.path], () => control.watchIdleness(), logger, CONFIG_CHECK_MS);
  }, START_MS);
}

main().catch((error: unknown) => {
  process.stderr.write(`${messageOf(error)}\n`);
  process.exit(1);
});
