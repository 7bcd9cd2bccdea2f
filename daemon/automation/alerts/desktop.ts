import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import type { Env } from "../../../protocol/environment.ts";
import { escapeMarkup } from "../../../protocol/text.ts";
import type { CommandHost } from "../../../tools/programs/host.ts";
import { searchPath } from "../../../tools/system-shell.ts";
import type { Alert } from "./alert.ts";
import { runToEnd } from "./program.ts";

/** The texts are arguments of this script, and never a part of it. */
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** Does nothing where there is no desktop, or no program to reach it with. */
export async function showOnDesktop({ title, message }: Alert, host: CommandHost): Promise<void> {
  const { env } = host;
  const run = async (name: string, args: string[], more?: Env): Promise<void> => {
    const program = searchPath(env)
      .map((folder) => join(folder, name))
      .find((path) => existsSync(path));
    if (program) await runToEnd({ program, args }, { ...host, env: { ...env, ...more } });
  };
  if (process.platform === "darwin") {
    if (isAccountsOwn(env)) await run("osascript", [...APPLESCRIPT.flatMap((line) => ["-e", line]), title, message]);
    return;
  }
  const bus = sessionBus(env);
  // notify-send reads backslash escapes in a body, and the desktop reads markup there.
  const body = escapeMarkup(message).replaceAll("\\", "\\\\");
  if (bus) await run("notify-send", ["--app-name=Hearth", "--", title, body], { DBUS_SESSION_BUS_ADDRESS: bus });
}

/** A restart loses the variable, so the bus is also sought at its usual place. */
function sessionBus(env: Env): string | undefined {
  if (env.DBUS_SESSION_BUS_ADDRESS) return env.DBUS_SESSION_BUS_ADDRESS;
  const runtime = env.XDG_RUNTIME_DIR ?? (isAccountsOwn(env) && `/run/user/${process.getuid?.()}`);
  return runtime && existsSync(join(runtime, "bus")) ? `unix:path=${join(runtime, "bus")}` : undefined;
}

/** Work under another HOME, such as a test's, has no claim on the account's desktop. */
function isAccountsOwn({ HOME }: Env): boolean {
  try {
    return HOME === userInfo().homedir;
  } catch {
    // A container's user may have no account.
    return false;
  }
}
