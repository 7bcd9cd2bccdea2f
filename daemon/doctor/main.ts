// A program of its own, so that it works when the daemon cannot start, and a long check holds up no session.

import { minimalEnv } from "../../protocol/environment.ts";
import { addressOf } from "../../protocol/wire/address.ts";
import { Config } from "../config/config.ts";
import { runChecks } from "./checks.ts";

const env = { ...process.env };
// As in the daemon, the SDKs must find nothing by themselves.
const kept = minimalEnv(env);
for (const name of Object.keys(env)) if (!(name in kept)) delete process.env[name];

void runChecks({ config: new Config(addressOf(env).home), env, cwd: process.cwd() }).then((findings) => {
  process.stdout.write(JSON.stringify(findings), () => process.exit(0));
});
