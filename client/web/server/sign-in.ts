import * as z from "zod/mini";
import { type Answers, type Credential, SIGNED_OUT, sign } from "../wire/handshake.ts";
import { type Access, isSame, randomText } from "./access.ts";
import type { PageSocket } from "./page-socket.ts";

const Token = z.strictObject({ token: z.string() });
const Claim = z.strictObject({ id: z.string(), nonce: z.string() });
const Proof = z.strictObject({ proof: z.string() });

/** The server's half of the handshake, up to `ready`. A page that fails it is closed, and nothing is returned. */
export async function signIn(page: PageSocket, origin: string, access: Access): Promise<Credential | undefined> {
  const refuse = (): undefined => void page.close(SIGNED_OUT);
  let message = await page.read();
  const token = Token.safeParse(message).data?.token;
  if (token !== undefined) {
    const credential = await access.redeem(origin, token);
    if (!credential) return refuse();
    page.send({ credential } satisfies Answers["token"]);
    message = await page.read();
  }

  const claim = Claim.safeParse(message).data;
  const key = claim && (await access.keyOf(origin, claim.id));
  if (!claim || !key) return refuse();
  const nonce = randomText();
  page.send({ proof: await sign(key, "server", claim.nonce), nonce } satisfies Answers["id"]);
  const proof = Proof.safeParse(await page.read()).data?.proof ?? "";
  return isSame(proof, await sign(key, "page", nonce)) ? { id: claim.id, key } : refuse();
}
