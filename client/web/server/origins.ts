import { get } from "node:http";
import { UsageError } from "../../args/command.ts";
import { type Access, randomText } from "./access.ts";

export const LOOPBACK = "127.0.0.1";
export const PROOF_PATH = "/proof";

export function localOrigin(port: number): string {
  return new URL(`http://${LOOPBACK}:${port}`).origin;
}

/** All that the page is served as. `localhost` is not among them: another user could listen on its IPv6 address. */
export function originsOf(port: number, tunnel?: string): string[] {
  return tunnel ? [localOrigin(port), tunnel] : [localOrigin(port)];
}

/** The origin that `--tunnel` names. Only the near end of an SSH forward may go without TLS. */
export function tunnelOrigin(typed: string): string {
  const isNear = (host: string): boolean => /^(localhost|127\.0\.0\.1)(:\d+)?$/i.test(host);
  const text = typed.includes("://") ? typed : `${isNear(typed) ? "http" : "https"}://${typed}`;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.href !== `${url.origin}/` || !/^https?:\/\/[a-z\d.-]+(:\d+)?$/.test(url.origin))
    throw new UsageError("--tunnel takes a host and no path, such as laptop.example.ts.net or localhost:8080.");
  if (url.protocol === "http:" && !isNear(url.host))
    throw new UsageError(`--tunnel needs https for ${url.host}, or the sign-in would cross the network in the clear.`);
  return url.origin;
}

/** Those of `origins` that a `hearth web` of this home serves on the port. None if something else listens there. */
export async function servedAt(port: number, origins: string[], access: Access): Promise<string[]> {
  const nonce = randomText();
  const answer = await new Promise<string>((resolve) => {
    let text = "";
    const options = { agent: false, signal: AbortSignal.timeout(5000) };
    const request = get(`${localOrigin(port)}${PROOF_PATH}?nonce=${nonce}`, options, (response) => {
      response.on("error", () => {});
      response.on("data", (chunk) => {
        text += chunk;
        if (text.length > 1000) request.destroy();
      });
    });
    request.on("error", () => {}).on("close", () => resolve(text));
  });
  const proofs = await Promise.all(origins.map((origin) => access.proofOfServer(origin, nonce)));
  return origins.filter((_, index) => answer.split("\n").includes(proofs[index] ?? "none"));
}
