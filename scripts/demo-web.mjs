// `npm run demo -- --web`: the real page, on a real daemon with sessions in many states. Only the model is scripted.
// Further flags go to `hearth web`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { importSource, root } from "./import-source.mjs";

const FOR_THE_BROWSER = /^(BROWSER|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|DBUS_\w+|XDG_\w+|SSH_CONNECTION|TERM|NO_COLOR)$/;
const built = (name) => join(root, "dist", name);

export async function showPage(flags) {
  const { connect } = await import(pathToFileURL(built("sdk.js")));
  const { minimalEnv } = await importSource("protocol/environment.ts");
  const { ScriptedModel } = await importSource("test/support/model.ts");
  const { HISTORY_MS, makeClock, replyTo, stageSessions } = await importSource("test/demo/sessions.ts");

  const folder = realpathSync(mkdtempSync(join(tmpdir(), "hearth-demo-")));
  const model = await ScriptedModel.start({ bare: true });
  model.respond(replyTo);
  const shared = {
    ...minimalEnv(process.env),
    HEARTH_HOME: join(folder, "state"),
    ANTHROPIC_API_KEY: "no-key-is-needed",
    ANTHROPIC_BASE_URL: model.url,
  };
  // With a home of their own, the sessions meet none of the user's rules, hooks or git settings.
  const env = { ...shared, HOME: join(folder, "user") };
  mkdirSync(env.HOME);
  const start = (args, options) => spawn(process.execPath, args, { cwd: folder, env, ...options });

  let hearth;
  let web;
  let isStopping = false;
  const stop = () => {
    isStopping = true;
    hearth?.close();
    web?.kill();
  };
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, stop);

  try {
    console.error("The model in this demo is scripted: its replies and token counts are made up, and no key is used.");
    console.error(
      "The daemon, tools and worktrees are real. Earlier days are played with the daemon's clock set back.",
    );
    console.error(`Setting the sessions up in ${folder}...\n`);
    const { preload, advance } = makeClock(folder, -HISTORY_MS);
    const daemon = start(["--require", preload, built("daemon.cjs")], {
      stdio: ["ignore", "pipe", "ignore"],
      detached: true,
    });
    await Promise.race([once(daemon.stdout, "data"), once(daemon, "exit")]);
    hearth = await connect({ name: "demo", env, autoStart: false });
    await hearth.call("config/set", { key: "desktopAlerts", value: false });
    await stageSessions({ hearth, folder, env, advance });
    if (isStopping) return;

    const desktop = Object.entries(process.env).filter(([name]) => FOR_THE_BROWSER.test(name));
    web = start([built("hearth.cjs"), "web", ...flags], {
      env: { ...shared, ...Object.fromEntries(desktop) },
      stdio: "inherit",
    });
    process.exitCode = (await once(web, "exit"))[0] ?? 0;
  } catch (error) {
    if (!isStopping) throw error;
  } finally {
    hearth?.close();
    await once(start([built("hearth.cjs"), "daemon", "stop", "--now"], { stdio: "ignore" }), "exit");
    await model.close();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}
