import { hash } from "node:crypto";
import { pacer } from "../../../tools/pace.ts";
import { versionOf } from "../../../tools/seen-files.ts";
import type { Database } from "../sqlite/database.ts";
import { piecesOf } from "./pieces.ts";

/** A content up to this size is stored as it is. */
const LARGEST_PLAIN = 8 * 1024;
/** So little is stored within a change set's own transaction, without holding anybody up. */
const AT_ONCE = { contents: 16, bytes: 64 * 1024 };
/** A content that adds no more than this is stored whole or not at all, so it cannot use up a full disk in vain. */
const WHOLE_BYTES = 2 * 2 ** 20;

interface Piece {
  bytes: Buffer;
  digest: Buffer;
  deflated?: Buffer;
}

/** The contents of files by their versions. Large ones are compressed pieces, of which each is stored once. */
export class Contents {
  constructor(private readonly db: Database) {}

  /** The caller holds a transaction. Returns the version. */
  keep(bytes: Buffer | null): string | null {
    if (bytes === null) return null;
    Array.from(this.storing([bytes]));
    return versionOf(bytes);
  }

  /** Stores contents with other sessions served in between, so that `keep` finds them there. */
  async keepAhead(contents: (Buffer | null)[]): Promise<void> {
    const present = contents.filter((bytes) => bytes !== null);
    const size = present.reduce((sum, { length }) => sum + length, 0);
    if (present.length <= AT_ONCE.contents && size <= AT_ONCE.bytes) return;
    const pace = pacer();
    for (const bytes of present.filter(({ length }) => length > AT_ONCE.bytes)) {
      await pace();
      if (this.has(versionOf(bytes))) continue;
      const pieces: Piece[] = [];
      for (const piece of digested(bytes)) {
        pieces.push(this.idOf(piece) === undefined ? { ...piece, deflated: deflate(piece) } : piece);
        await pace();
      }
      await this.db.inSlices(this.storing([bytes], () => pieces));
    }
    await this.db.inSlices(this.storing(present));
  }

  async read(version: string | null): Promise<Buffer | null> {
    if (version === null) return null;
    const pace = pacer();
    const parts: Buffer[] = [];
    for (const part of this.partsOf(version)) {
      parts.push(part);
      await pace();
    }
    return Buffer.concat(parts);
  }

  /** For recovery, when nobody is being served. */
  readAtOnce(version: string | null): Buffer | null {
    return version === null ? null : Buffer.concat([...this.partsOf(version)]);
  }

  private *partsOf(version: string): Generator<Buffer> {
    const sql = "SELECT bytes, pieces FROM contents WHERE version = ?";
    const { bytes, pieces } = this.db.row<{ bytes: Buffer; pieces: string | null }>(sql, version) ?? dropped();
    yield bytes;
    for (const id of this.db.parse<number[]>(pieces ?? "[]")) {
      const row = this.db.row<{ deflated: Buffer }>("SELECT deflated FROM piece_bytes WHERE id = ?", id) ?? dropped();
      yield zlib().inflateRawSync(row.deflated);
    }
  }

  /** Yields wherever the transaction may end. A content that loses a piece to a clean-up in such a pause is left out. */
  private *storing(contents: Buffer[], cut: (bytes: Buffer) => Iterable<Piece> = digested): Generator<void> {
    for (const bytes of contents) {
      const version = versionOf(bytes);
      yield;
      if (this.has(version)) continue;
      if (bytes.length <= LARGEST_PLAIN) {
        this.db.run("INSERT INTO contents (version, bytes) VALUES (?, ?)", version, bytes);
        continue;
      }
      const ids: number[] = [];
      let added = 0;
      for (const piece of cut(bytes)) {
        const known = this.idOf(piece);
        ids.push(known ?? this.keepPiece(piece));
        if (known === undefined) added += piece.bytes.length;
        if (added > WHOLE_BYTES) yield;
      }
      const list = JSON.stringify(ids);
      const lost = "SELECT 1 FROM json_each(?) WHERE NOT EXISTS (SELECT 1 FROM pieces p WHERE p.id = value)";
      if (this.db.row(lost, list)) continue;
      this.db.run("INSERT OR IGNORE INTO contents (version, bytes, pieces) VALUES (?, x'', ?)", version, list);
    }
  }

  private has(version: string): boolean {
    return this.db.row("SELECT 1 FROM contents WHERE version = ?", version) !== undefined;
  }

  private idOf({ digest }: Piece): number | undefined {
    return this.db.row<{ id: number }>("SELECT id FROM pieces WHERE digest = ?", digest)?.id;
  }

  private keepPiece(piece: Piece): number {
    const id = this.db.run("INSERT INTO pieces (digest) VALUES (?)", piece.digest);
    this.db.run("INSERT INTO piece_bytes VALUES (?, ?)", id, piece.deflated ?? deflate(piece));
    return id;
  }
}

function* digested(content: Buffer): Generator<Piece> {
  for (const bytes of piecesOf(content)) yield { bytes, digest: hash("sha256", bytes, "buffer") };
}

function deflate({ bytes }: Piece): Buffer {
  return zlib().deflateRawSync(bytes, { level: 1 });
}

/** Loaded at the first large content, so that a daemon's start does not pay for it. */
function zlib(): typeof import("node:zlib") {
  return process.getBuiltinModule("node:zlib");
}

function dropped(): never {
  throw new Error("The journal has just dropped this content to stay within journalMegabytes.");
}
