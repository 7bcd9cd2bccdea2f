import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { messageOf } from "../../../protocol/errors.ts";
import { printableLine } from "../../display/printable.ts";
import { openerOf, openInBrowser } from "../../sdk/browser.ts";
import type { Hearth, Params } from "../../sdk/index.ts";
import { hasTerminal, note } from "../io/output.ts";

const WAIT_MINUTES = 10;

/** The browser comes back to this process, on loopback, since the daemon opens no port. */
export async function signIn(
  hearth: Hearth,
  order: Omit<Params<"mcp/beginLogin">, "redirectUrl">,
  port = 0,
): Promise<void> {
  const listener = createServer().listen(port, "127.0.0.1");
  await once(listener, "listening").catch((error: unknown) => {
    throw new Error(`Cannot listen for the browser: ${messageOf(error)}. Give another --callback-port.`);
  });
  const pasted = hasTerminal() ? createInterface({ input: process.stdin }) : undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    // A client that was registered by hand has a fixed port, and by custom the name localhost.
    const redirectUrl = `http://${port ? "localhost" : "127.0.0.1"}:${Object(listener.address()).port}/callback`;
    const { url, state } = await hearth.call("mcp/beginLogin", { ...order, redirectUrl });
    const query = await new Promise<URLSearchParams>((resolve, reject) => {
      const take = (address: string): boolean => {
        const given = URL.canParse(address, redirectUrl) ? new URL(address, redirectUrl).searchParams : undefined;
        if (given?.get("state") !== state) return false;
        resolve(given);
        return true;
      };
      listener.on("request", (request, response) => {
        const isOurs = take(request.url ?? "");
        response.writeHead(isOurs ? 200 : 404, { "content-type": "text/plain", connection: "close" });
        response.end(isOurs ? "You can close this page. The terminal shows how the sign-in went." : "Not found.");
      });
      pasted?.on("line", (line) => take(line.trim()) || note("That is not the address that this sign-in ends at."));
      const late = new Error(`Nobody signed in within ${WAIT_MINUTES} minutes.`);
      timer = setTimeout(() => reject(late), WAIT_MINUTES * 60_000);
      note(`Sign in to ${order.name} at:\n${printableLine(url)}`);
      if (!pasted) return;
      note("If the browser is on another machine, paste the address that it ends at.");
      const opener = openerOf(process.env);
      // The address is on the screen too, so a missing browser is no failure.
      if (opener) openInBrowser(opener, url, process.env, () => {});
    });
    const code = query.get("code");
    const why = query.get("error_description") ?? query.get("error") ?? "no code came back";
    if (!code) throw new Error(`The sign-in was refused: ${printableLine(why)}`);
    await hearth.call("mcp/finishLogin", { state, code, iss: query.get("iss") ?? undefined });
  } finally {
    clearTimeout(timer);
    pasted?.close();
    listener.close().closeAllConnections();
  }
}
