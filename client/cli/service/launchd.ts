import { homedir } from "node:os";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { escapeMarkup } from "../../../protocol/text.ts";
import { complaintOf, demand, type Installation, type Service } from "./service.ts";

export function underLaunchd(service: Service, env: Env): Installation {
  const label = `local.${service.name}`;
  const domain = `gui/${process.getuid?.()}`;
  const path = join(env.HOME || homedir(), "Library", "LaunchAgents", `${label}.plist`);
  const isLoaded = (): boolean => !complaintOf(["launchctl", "print", `${domain}/${label}`], env);
  return {
    path,
    text: plistOf(label, service),
    advice: "It starts when you log in and stops when you log out, so lock the screen to keep it running.",
    requireManager: () =>
      demand(
        ["launchctl", "print", domain],
        env,
        (complaint) => `launchd has no desktop session of yours (${complaint}). Log in at this Mac, and try again.`,
      ),
    enable() {
      // Loading it again would stop the daemon. launchd reads the new file at the next login.
      if (!isLoaded()) demand(["launchctl", "bootstrap", domain, path], env);
    },
    disable() {
      if (isLoaded()) demand(["launchctl", "bootout", `${domain}/${label}`], env);
    },
  };
}

function plistOf(label: string, { command, variables }: Service): string {
  const string = (text: string): string => `<string>${escapeMarkup(text)}</string>`;
  return `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>${string(label)}
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    ${string(word)}`).join("\n")}
  </array>
  <key>EnvironmentVariables</key>
  <dict>
${variables.map(([name, value]) => `    <key>${name}</key>${string(value)}`).join("\n")}
  </dict>
  <key>RunAtLoad</key><true/>
  <key>KeepAlive</key><dict><key>SuccessfulExit</key><false/></dict>
  <key>ThrottleInterval</key><integer>60</integer>
  <key>ExitTimeOut</key><integer>30</integer>
</dict>
</plist>
`;
}
