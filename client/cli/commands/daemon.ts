import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as sleep } from "node:timers/promises";
import { isError } from "../../../protocol/errors.ts";
import { ago, columns, plural } from "../../../protocol/text.ts";
import { addressOf, DAEMON_EXIT_LOCKED, statePaths } from "../../../protocol/wire/address.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { printable } from "../../display/printable.ts";
import { findDaemonProcess } from "../../sdk/daemon-process.ts";
import type { Hearth, Result } from "../../sdk/index.ts";
import { DAEMON_SCRIPT } from "../../sdk/launch.ts";
import { note, print, printJson } from "../io/output.ts";
import { killDaemon, NoAnswer, withinSeconds } from "../steps/frozen-daemon.ts";
import { pausedLine, pausedSince } from "../steps/lasting-notes.ts";

const LOG_LINES = 200;
const ANSWER_SECONDS = 5;
/** With time to end the commands that still run. */
const STOP_SECONDS = { now: 15, drained: 30 };

export const command = defineCommand({
  usage: "hearth daemon start | stop | status | logs | run",
  details:
    "Any command starts the daemon when it needs one, and it exits when it has been idle for a while.\n" +
    "`stop` gives running turns ten seconds to finish. `run` stays in the foreground, for service managers.",
  example: "hearth daemon status --json | jq .pid",
  flags: {
    json: { about: "status: print JSON" },
    now: { about: "stop: interrupt running turns at once, and kill a frozen daemon" },
  },
  completes: [["start", "stop", "status", "logs", "run"]],
  words: [1, 1],
  async run([verb], { json, now }) {
    if (verb === "start") return start();
    if (verb === "stop") return now ? stopNow() : stop("drained");
    if (verb === "status") return status(json);
    if (verb === "logs") return logs();
    if (verb !== "run") throw new UsageError(`There is no verb "${verb}".`);
    return runHere();
  },
});

/** In this process, so that a service manager's signals reach the daemon itself. */
function runHere(): number {
  process.on("exit", (code) => {
    if (code === DAEMON_EXIT_LOCKED) process.exitCode = EXIT.failed;
  });
  createRequire(DAEMON_SCRIPT)(DAEMON_SCRIPT);
  return EXIT.done;
}

async function start(): Promise<number> {
  const { pid } = await withHearth(async (hearth) => hearth.info, { autoStart: "always" });
  note(`The daemon is running (pid ${pid}).`);
  return EXIT.done;
}

type Status = Result<"daemon/status"> & Result<"work/get">;

async function statusOf(hearth: Hearth): Promise<Status> {
  const [status, since] = await Promise.all([hearth.call("daemon/status", {}), pausedSince(hearth)]);
  return { ...status, pausedSince: since };
}

async function currentStatus(): Promise<Status | undefined> {
  const deadline = Date.now() + ANSWER_SECONDS * 1000;
  while (Date.now() < deadline) {
    try {
      return await withinSeconds(ANSWER_SECONDS, statusOf, { autoStart: false });
    } catch (error) {
      if (!isError(error, "Unreachable")) throw error;
    }
    // A daemon that takes no connection is starting or stopping, or is frozen.
    if ((await findDaemonProcess(addressOf(process.env))) === undefined) return undefined;
    await sleep(100);
  }
  throw new NoAnswer(ANSWER_SECONDS);
}

async function stopNow(): Promise<number> {
  try {
    return await stop("now");
  } catch (error) {
    if (!(error instanceof NoAnswer)) throw error;
    const pid = await killDaemon();
    note(
      `The daemon (pid ${pid}) did not answer, and was killed. The next one ends the commands that it left running.`,
    );
    return EXIT.done;
  }
}

async function stop(when: "now" | "drained"): Promise<number> {
  const running = await currentStatus();
  if (!running) {
    note("No daemon is running.");
    return EXIT.done;
  }
  if (running.runningTurns > 0 && when === "drained")
    note(`Giving ${plural(running.runningTurns, "running turn")} ten seconds to finish.`);
  await withinSeconds(STOP_SECONDS[when], (hearth) => hearth.stopDaemon(when), { autoStart: false });
  note("The daemon has stopped.");
  return EXIT.done;
}

async function status(json: boolean | undefined): Promise<number> {
  const address = addressOf(process.env);
  const running = await currentStatus().catch(async (error: unknown) => {
    if (json && error instanceof NoAnswer)
      printJson({ running: true, answering: false, socket: address.socket, pid: await findDaemonProcess(address) });
    throw error;
  });
  if (json) printJson({ running: running !== undefined, socket: address.socket, ...running });
  else if (!running) print("No daemon is running.");
  else {
    const { pid, version, socket, startedAt, connections, runningTurns, rssBytes, stopping } = running;
    print(
      columns([
        ["daemon", `${stopping ? "stopping" : "running"}, pid ${pid}, version ${version}`],
        ["socket", socket],
        ["started", ago(startedAt)],
        ["load", `${plural(runningTurns, "running turn")}, ${plural(connections - 1, "other client")}`],
        ["memory", `${Math.round(rssBytes / 2 ** 20)} MiB`],
        ...(running.pausedSince === undefined ? [] : [["work", pausedLine(running.pausedSince)]]),
      ]),
    );
  }
  return running ? EXIT.done : EXIT.failed;
}

function logs(): number {
  const { log } = statePaths(addressOf(process.env).home);
  if (existsSync(log)) print(printable(readFileSync(log, "utf8").trimEnd().split("\n").slice(-LOG_LINES).join("\n")));
  else note(`There is no log yet at ${log}.`);
  return EXIT.done;
}
