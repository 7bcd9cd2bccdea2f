import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { demand, type Installation, type Service } from "./service.ts";

export function underSystemd(service: Service, env: Env): Installation {
  const unit = `${service.name}.service`;
  const systemctl = (...args: string[]): void => demand(["systemctl", "--user", ...args], env);
  return {
    path: join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), ".config"), "systemd", "user", unit),
    text: unitOf(service),
    advice: "To start it at boot and keep it running while you are logged out, run: loginctl enable-linger",
    requireManager: () =>
      demand(
        ["systemctl", "--user", "show-environment"],
        env,
        (complaint) =>
          `No systemd runs for your user here (${complaint}). Have your system run \`hearth daemon start\` at boot, ` +
          "such as with an @reboot line in your crontab.",
      ),
    enable() {
      systemctl("daemon-reload");
      systemctl("enable", "--now", unit);
    },
    disable: () => systemctl("disable", "--now", unit),
    forget: () => systemctl("daemon-reload"),
  };
}

/** `KillMode=mixed` leaves it to the daemon to end its commands, after it has put its turns away. */
function unitOf({ command, variables }: Service): string {
  // systemd refuses a quote or a backslash in a program's path, but not in an argument.
  const [program, ...args] = /["'\\]/.test(command[0] ?? "") ? ["/usr/bin/env", ...command] : command;
  // The colon keeps a $ from being expanded.
  const start = [`:${program}`, ...args].map(quoted).join(" ");
  return `[Unit]
Description=Hearth's daemon
StartLimitIntervalSec=300
StartLimitBurst=5

[Service]
ExecStart=${start}
${variables.map(([name, value]) => `Environment=${quoted(`${name}=${value}`)}`).join("\n")}
Restart=on-failure
RestartSec=5
KillMode=mixed
TimeoutStopSec=30

[Install]
WantedBy=default.target
`;
}

function quoted(word: string): string {
  return `"${word.replace(/["\\]/g, "\\$&").replaceAll("%", "%%")}"`;
}
