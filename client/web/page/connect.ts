import { HearthError, isError } from "../../../protocol/errors.ts";
import { LIMITS } from "../../../protocol/limits.ts";
import { type Client, connectThrough, type RpcMessage, type Transport } from "../../core/index.ts";
import {
  type Answers,
  type Credential,
  HEARTBEAT,
  SIGN_IN_PATH,
  SIGNED_OUT,
  SOCKET_PATH,
  sign,
} from "../wire/handshake.ts";
import { fireDue } from "./timers.ts";

/** Between `lost` and `restored`, calls wait. Subscriptions then catch up by themselves, and lists should be read again. */
export type ConnectionState = "lost" | "restored";

const STORED = "hearth.credential";
const SILENCE_MS = 30_000;
const LONGEST_PAUSE_MS = 3000;

// The token leaves the address bar and the history before anything else reads the location.
let token = location.pathname === SIGN_IN_PATH ? location.hash.slice(1) : undefined;
const cameByLink = token !== undefined;
if (cameByLink) history.replaceState(null, "", "/");
/** Stands in where the browser allows no storage. */
let issued: Credential | undefined;
let edition: string | undefined;

/**
 * Signs in, and gives a client that connects again for as long as the page is open. It rejects if the daemon cannot be
 * started. A browser that is not signed in gets a plain notice in place of the page, and the promise never settles.
 */
export async function connectPage(onState: (state: ConnectionState) => void = () => {}): Promise<Client> {
  let client: Client | undefined;
  const open = async (): Promise<Transport> => {
    for (let pause = 250; ; pause = Math.min(pause * 2, LONGEST_PAUSE_MS)) {
      // After a stop, the first pause gives a newer client the chance to start its daemon.
      if (client || pause > 250) await new Promise((resolve) => setTimeout(resolve, pause));
      if (!token && !credential()) return showSignedOut(cameByLink && !client);
      try {
        return await openSocket();
      } catch (error) {
        if (!client && isError(error, "Internal")) throw error;
      }
    }
  };
  const onConnection = (state: ConnectionState): void => {
    onState(state);
    // A client that follows no session dials again only when it has a call to make.
    if (state === "lost") client?.call("daemon/status", {}).catch(() => {});
  };
  client = await connectThrough(open, { name: "web", onConnection });
  return client;
}

function credential(): Credential | undefined {
  try {
    return JSON.parse(localStorage.getItem(STORED) ?? "null") ?? issued;
  } catch {
    return issued;
  }
}

function keep(kept: Credential | undefined): void {
  issued = kept;
  try {
    if (kept) localStorage.setItem(STORED, JSON.stringify(kept));
    else localStorage.removeItem(STORED);
  } catch {
    // Without storage, a sign-in lasts until the page is loaded again.
  }
}

async function openSocket(): Promise<Transport> {
  const socket = new WebSocket(location.origin.replace(/^http/, "ws") + SOCKET_PATH);
  let onMessage: (message: unknown) => void = () => {};
  let heardAt = Date.now();
  let close = (): void => {};
  const closed = new Promise<number | undefined>((resolve) => {
    socket.onclose = ({ code }) => resolve(code);
    // The close event of a connection that died in a sleep can take minutes.
    close = () => {
      socket.close();
      resolve(undefined);
    };
  });
  const watchdog = setInterval(() => Date.now() - heardAt > SILENCE_MS && close(), 1000);
  void closed.then(() => clearInterval(watchdog));
  socket.onmessage = ({ data }) => {
    heardAt = Date.now();
    const message = JSON.parse(data);
    if (message.method === HEARTBEAT.method) fireDue();
    else onMessage(message);
  };

  /** The server's answer. If the server refuses instead, `onRefused` is called before this rejects. */
  const ask = <Answer>(question: object, onRefused: () => void): Promise<Answer> =>
    new Promise((resolve, reject) => {
      let isAnswered = false;
      onMessage = (answer) => {
        isAnswered = true;
        resolve(answer as Answer);
      };
      void closed.then((code) => {
        if (code === SIGNED_OUT && !isAnswered) onRefused();
        reject(new HearthError("Unreachable", "hearth web does not answer."));
      });
      if (socket.readyState === socket.CONNECTING) socket.onopen = () => socket.send(JSON.stringify(question));
      else if (socket.readyState === socket.OPEN) socket.send(JSON.stringify(question));
    });

  try {
    await shakeHands(ask);
  } catch (error) {
    close();
    throw error;
  }
  return {
    listen(listener) {
      onMessage = (message) => listener.onMessage(message as RpcMessage);
      void closed.then(() => listener.onClose());
    },
    send(message) {
      const text = JSON.stringify(message);
      if (new Blob([text]).size >= LIMITS.frameBytes)
        throw new HearthError(
          "LimitExceeded",
          `The request is over the limit of ${LIMITS.frameBytes} bytes. Send less.`,
        );
      if (socket.readyState === socket.OPEN) socket.send(text);
    },
    close,
  };
}

async function shakeHands(ask: <Answer>(question: object, onRefused: () => void) => Promise<Answer>): Promise<void> {
  if (token) {
    const useUp = (): void => {
      token = undefined;
    };
    keep((await ask<Answers["token"]>({ token }, useUp)).credential);
    useUp();
  }
  const { id = "", key = "" } = credential() ?? {};
  // Another tab may have signed in afresh meanwhile.
  const forget = (): void => {
    if ((credential()?.id ?? "") === id) keep(undefined);
  };
  const nonce = crypto.randomUUID();
  const server = await ask<Answers["id"]>({ id, nonce }, forget);
  if (!key || server.proof !== (await sign(key, "server", nonce))) {
    forget();
    throw new HearthError("Forbidden", "This is not the server that signed the page in.");
  }
  const outcome = await ask<Answers["proof"]>({ proof: await sign(key, "page", server.nonce) }, forget);
  if ("failure" in outcome) throw new HearthError("Internal", outcome.failure);
  edition ??= outcome.ready;
  // After an upgrade, the chunks that this page would ask for are gone.
  if (edition !== outcome.ready) location.reload();
}

/** Drawn here and not fetched, since what refused the page may be a stranger on its port. */
function showSignedOut(isLinkBad: boolean): Promise<never> {
  const element = (tag: string, style: string, ...children: (Node | string)[]): HTMLElement => {
    const made = document.createElement(tag);
    made.style.cssText = style;
    made.append(...children);
    return made;
  };
  const title = isLinkBad ? "This link has been used, or has expired" : "This browser is not signed in";
  document.title = `${title} · Hearth`;
  document.body.replaceChildren(
    element(
      "main",
      "display:block;max-width:30rem;margin:20vh auto 0;padding:0 1.5rem;font:1rem/1.6 system-ui,sans-serif",
      element("h1", "font-size:1.25rem;margin:0 0 .5rem", title),
      element(
        "p",
        "margin:0",
        "Run ",
        element("code", "", "hearth web"),
        " in a terminal, and open the link that it prints.",
      ),
    ),
  );
  return new Promise(() => {});
}
