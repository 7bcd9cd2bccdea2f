import { LIMITS } from "../../../protocol/limits.ts";
import { oneLine } from "../../../protocol/text.ts";
import { BUILD, PROTOCOL, VERSION } from "../../../protocol/version.ts";
import { proofOf } from "../../../protocol/wire/address.ts";
import { DAEMON_NAME } from "../../log/caller.ts";
import type { Handlers } from "../requests/handler.ts";

export const daemonHandlers = {
  initialize({ client, env, approver = false, role }, connection) {
    const name = oneLine(client.name, 200);
    connection.name = name === DAEMON_NAME ? `${name} client` : name;
    connection.env = env ?? connection.env;
    connection.isApprover = approver;
    if (role === "agent" || env?.HEARTH === "1") {
      connection.role = "agent";
      connection.confinedTo ??= env?.HEARTH_FOLDER;
    }
    // What works only with an environment can then tell that an agent chose it.
    if (connection.role === "agent") connection.env = { ...connection.env, HEARTH: "1" };
    return {
      protocol: PROTOCOL,
      version: VERSION,
      build: BUILD,
      pid: process.pid,
      role: connection.role,
      limits: LIMITS,
    };
  },
  "daemon/status": (_params, _connection, { control }) => control.status(),
  "daemon/stop": ({ when }, _connection, { control }) => ({ stopping: control.stop(when) }),
  "daemon/prove": ({ nonce }, _connection, { control }) => ({ proof: proofOf(control.token, nonce) }),
} satisfies Partial<Handlers>;
