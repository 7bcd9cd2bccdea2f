import { createRequire } from "node:module";
import { dirname } from "node:path";
import { DAEMON_EXIT_LOCKED } from "../../../protocol/wire/address.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { DAEMON_SCRIPT } from "../../sdk/launch.ts";
import { note } from "../io/output.ts";
import { install, installationOn, remove } from "../service/install.ts";
import { ownCommand } from "../service/service.ts";

export const command = defineCommand({
  usage: "hearth service install | remove",
  details:
    "Installs a systemd user unit or a launchd agent that starts the daemon, so that goals and watches go on after a reboot.\n" +
    "Each HEARTH_HOME has its own. The service itself runs `hearth service run`.",
  example: "hearth service install",
  flags: {},
  completes: [["install", "remove", "run"]],
  words: [1, 1],
  async run([verb]) {
    if (verb === "run") return runAsService();
    if (verb !== "install" && verb !== "remove") throw new UsageError(`There is no verb "${verb}".`);
    const installation = installationOn(process.platform, ownCommand(dirname(DAEMON_SCRIPT)), process.env);
    note((verb === "install" ? install : remove)(installation));
    return EXIT.done;
  },
});

/** A manager restarts whatever fails, so a daemon that is already running counts as success. */
function runAsService(): number {
  process.on("exit", (code) => {
    if (code === DAEMON_EXIT_LOCKED) process.exitCode = EXIT.done;
  });
  createRequire(DAEMON_SCRIPT)(DAEMON_SCRIPT);
  return EXIT.done;
}
