import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { linkSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../../protocol/errors.ts";
import { type Credential, SIGN_IN_PATH, sign } from "../wire/handshake.ts";
import { WEB_LIMITS } from "./limits.ts";

const LINK_MS = WEB_LIMITS.linkMinutes * 60_000;
const CREDENTIAL_MS = WEB_LIMITS.credentialDays * 86_400_000;

export function randomText(): string {
  return randomBytes(32).toString("base64url");
}

export function isSame(left: string, right: string): boolean {
  return timingSafeEqual(digest(left), digest(right));
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

/**
 * Who may use the page. It is all in files under Hearth's home, so a sign-in outlasts the server, and a second
 * `hearth web` can make a link for the first.
 */
export class Access {
  private readonly folder: string;
  private readonly links: string;

  constructor(home: string) {
    this.folder = join(home, "web");
    this.links = join(this.folder, "links");
  }

  /** The port that was served last, which is where browsers are signed in. */
  get lastPort(): number | undefined {
    const port = Number(readIfThere(join(this.folder, "port")));
    return Number.isInteger(port) && port > 0 && port < 65_536 ? port : undefined;
  }

  rememberPort(port: number): void {
    this.write(join(this.folder, "port"), String(port));
  }

  /** A URL that signs one browser in. Only its token's hash is stored. */
  newLink(origin: string): string {
    const token = randomText();
    this.write(this.fileOf(origin, token), "");
    for (const name of readdirSync(this.links))
      if (!isFresh(join(this.links, name))) rmSync(join(this.links, name), { force: true });
    return `${origin}${SIGN_IN_PATH}#${token}`;
  }

  /** A private file that leads to a new link. Every user of a machine can read a browser's command line. */
  newLinkFile(origin: string): string {
    const path = join(this.links, `open-${randomBytes(8).toString("hex")}.html`);
    const refresh = `<meta http-equiv="refresh" content="0;url=${this.newLink(origin)}">`;
    this.write(path, `<!doctype html><meta charset="utf-8">${refresh}<title>Hearth</title>`);
    return path;
  }

  /** Uses the token up. Of two that race, only one can remove its file. */
  async redeem(origin: string, token: string): Promise<Credential | undefined> {
    const file = this.fileOf(origin, token);
    if (!isFresh(file)) return undefined;
    try {
      unlinkSync(file);
    } catch (error) {
      if (systemCode(error) === "ENOENT") return undefined;
      throw error;
    }
    const id = `${Date.now()}.${randomText()}`;
    return { id, key: await sign(this.secret(), "credential", origin, id) };
  }

  /** The key that a browser holds if it was given this id at this origin. Nothing once the id is too old. */
  async keyOf(origin: string, id: string): Promise<string | undefined> {
    const isCurrent = Date.now() - Number.parseInt(id, 10) < CREDENTIAL_MS;
    return isCurrent ? sign(this.secret(), "credential", origin, id) : undefined;
  }

  /** Shows a second `hearth web` that the server of an origin is this user's own. */
  proofOfServer(origin: string, nonce: string): Promise<string> {
    return sign(this.secret(), "server", origin, nonce);
  }

  /** Ends every link and credential. */
  signOut(): void {
    rmSync(this.links, { recursive: true, force: true });
    rmSync(join(this.folder, "secret"), { force: true });
  }

  private secret(): string {
    const path = join(this.folder, "secret");
    const stored = readIfThere(path);
    if (stored) return stored;
    // A hard link makes the file appear whole, and fails if another process was quicker. An empty file is damaged.
    if (stored === "") rmSync(path, { force: true });
    const draft = `${path}.${process.pid}`;
    this.write(draft, randomText());
    try {
      linkSync(draft, path);
    } catch (error) {
      if (systemCode(error) !== "EEXIST") throw error;
    } finally {
      rmSync(draft);
    }
    return this.secret();
  }

  private fileOf(origin: string, token: string): string {
    return join(this.links, digest(`${origin} ${token}`).toString("hex"));
  }

  private write(path: string, text: string): void {
    mkdirSync(this.links, { recursive: true, mode: 0o700 });
    writeFileSync(path, text, { mode: 0o600 });
  }
}

function isFresh(file: string): boolean {
  return Date.now() - (statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0) < LINK_MS;
}

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (systemCode(error) === "ENOENT") return undefined;
    throw error;
  }
}
