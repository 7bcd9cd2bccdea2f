import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type Layout, layoutOf } from "./layout.ts";
import { type Confined, type Program, type Sandbox, unavailable } from "./sandbox.ts";

const SANDBOX_EXEC = "/usr/bin/sandbox-exec";

/** What any program needs. No other service is reachable, since some start programs on a caller's behalf. */
const BASICS = `(version 1)
(deny default)
(allow process-exec process-fork file-read* sysctl-read ipc-posix-sem ipc-posix-shm)
(allow signal process-info* (target same-sandbox))
(allow file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.bsd.dirhelper"))`;

/** Internet addresses, names and certificates, but no other Unix socket. */
const NETWORK = `(allow system-socket)
(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
(allow mach-lookup (global-name "com.apple.trustd.agent") (global-name "com.apple.SystemConfiguration.configd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))`;

/**
 * The names that mktemp(1) makes. Without a template it ignores TMPDIR for the user's own temporary folder. The rest of
 * that folder stays closed, since programs outside the sandbox trust the caches there, such as `xcrun_db`.
 */
const MKTEMP_NAMES = `^/private/var/folders/[^/]+/[^/]+/T/[^/.]+([.]X+)?[.]${"[A-Za-z0-9]".repeat(8)}[A-Za-z0-9]?[A-Za-z0-9]?(/|$)`;

export function inSeatbelt({ program, args, cwd, env }: Program, sandbox: Sandbox): Confined {
  if (!existsSync(SANDBOX_EXEC)) throw unavailable(`${SANDBOX_EXEC} is missing`, "Run Hearth in a container");
  const layout = layoutOf(sandbox);
  const temporary = realpathSync(mkdtempSync(join(tmpdir(), "hearth-sandbox-")));
  const options = seatbeltOptions(
    { ...layout, writable: [...layout.writable, temporary] },
    sandbox.network,
    sandbox.projectFolders,
  );
  return {
    program: SANDBOX_EXEC,
    args: [...options, "--", program, ...args],
    cwd,
    env: { ...env, TMPDIR: temporary },
    release: () => void rm(temporary, { recursive: true, force: true }).catch(() => {}),
  };
}

/** The last rule that matches decides. Paths are parameters, so none can be read as a rule. */
export function seatbeltOptions(
  { writable, hidden, readable = [], guarded, pinned }: Layout,
  network: boolean,
  projectFolders: string[] = [],
): string[] {
  const paths: string[] = [];
  const rules = (rule: string, filter: string, some: string[]): string[] =>
    some.map((path) => `(${rule} (${filter} (param "P${paths.push(path)}")))`);
  const profile = [
    BASICS,
    ...(network ? [NETWORK] : []),
    `(allow file-write* (regex #"${MKTEMP_NAMES}"))`,
    // A project may itself lie in a folder that mktemp made.
    ...rules("deny file-write*", "subpath", projectFolders),
    ...rules("allow file-write*", "subpath", writable),
    ...rules("deny file-write*", "subpath", guarded),
    ...rules("deny file-write-unlink", "literal", [...writable, ...pinned]),
    ...rules("deny file-read* file-write*", "subpath", hidden),
    ...rules("allow file-read*", "subpath", readable),
  ];
  return ["-p", profile.join("\n"), ...paths.map((path, index) => `-DP${index + 1}=${path}`)];
}
