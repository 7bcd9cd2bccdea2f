import { HearthError, messageOf, systemCode } from "../../../protocol/errors.ts";
import { addressOf } from "../../../protocol/wire/address.ts";
import { defineCommand, EXIT, UsageError } from "../../args/command.ts";
import { withHearth } from "../../args/connection.ts";
import { countFlag } from "../../args/count-flag.ts";
import { note, print, printJson, warn } from "../io/output.ts";

export const command = defineCommand({
  usage: "hearth web",
  details:
    "Serves a page for your sessions, on this machine only, and opens it. The link that it prints signs one browser in. " +
    "While it runs, `hearth web` in another terminal prints a new link.",
  example: "hearth web --port 7420 --tunnel laptop.example.ts.net",
  flags: {
    port: { about: "Listen here, and not on the port of last time; 0 takes any free one", value: "N" },
    tunnel: { about: "Also answer as this host of a tunnel, and print a QR code for it", value: "HOST" },
    "no-open": { about: "Print the link, and open no browser" },
    "sign-out": { about: "Sign every browser out, and serve nothing" },
    json: { about: 'Print one line, {"url": ...}, and open no browser' },
  },
  words: [0, 0],
  async run(_words, flags) {
    const { env } = process;
    if (env.HEARTH === "1") throw refusal();
    const web = await import("../../web/server/index.ts");
    const port = countFlag("port", flags.port, 0);
    if (port !== undefined && port > 65_535) throw new UsageError("--port must be at most 65535.");
    const tunnel = flags.tunnel === undefined ? undefined : web.tunnelOrigin(flags.tunnel);
    const access = new web.Access(addressOf(env).home);
    if (flags["sign-out"]) {
      if (Object.keys(flags).length > 1) throw new UsageError("--sign-out goes with no other flag.");
      access.signOut();
      print("Every browser is signed out, and every link is void.");
      return EXIT.done;
    }
    if ((await withHearth(async ({ info }) => info.role)) !== "user") throw refusal();

    const listen = (on: number) => web.serve({ port: on, tunnel, access, env, onFault: (e) => warn(messageOf(e)) });
    const wanted = port ?? access.lastPort ?? 0;
    const server = await listen(wanted).catch(async (error: unknown) => {
      if (systemCode(error) !== "EADDRINUSE")
        throw new Error(`Cannot serve on port ${wanted}: ${messageOf(error)}. Choose another with --port.`);
      const served = await web.servedAt(wanted, web.originsOf(wanted, tunnel), access);
      if (served.includes(tunnel ?? web.localOrigin(wanted))) return undefined;
      if (served.length > 0)
        throw new Error(`The hearth web on port ${wanted} was started without this --tunnel. Stop it first.`);
      if (port !== undefined) throw new Error(`Another program has port ${port}. Choose another with --port.`);
      warn(`Another program has port ${wanted}, so browsers must sign in again at a new one.`);
      return listen(0);
    });
    const stopped = new Promise((resolve) => {
      if (server) for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, resolve);
      else resolve(undefined);
    });

    try {
      if (server) access.rememberPort(server.port);
      const origin = web.localOrigin(server?.port ?? wanted);
      const url = access.newLink(origin);
      const tunnelUrl = tunnel && access.newLink(tunnel);
      if (flags.json) printJson({ url, tunnelUrl });
      else {
        print(url);
        if (tunnelUrl) print(`\n${web.qrCode(tunnelUrl)}\n${tunnelUrl}`);
        note(`\nA link signs one browser in, within ${web.WEB_LIMITS.linkMinutes} minutes.`);
        note(
          server
            ? "For another, run `hearth web` again. Ctrl-C stops the page, and sessions go on."
            : "The page is served by a `hearth web` that was already running.",
        );
        const opener = flags["no-open"] || tunnel ? undefined : web.openerOf(env);
        const onFailure = () => warn(`${opener} could not open a browser. Open the link yourself.`);
        if (opener) web.openInBrowser(opener, access.newLinkFile(origin), env, onFailure);
      }
      await stopped;
    } finally {
      server?.close();
    }
    return EXIT.done;
  },
});

function refusal(): HearthError {
  return new HearthError("Forbidden", "An agent may not run `hearth web`: the page answers questions as the user.");
}
