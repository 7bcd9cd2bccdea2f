import { extname } from "node:path";
import { FileChangeType } from "vscode-languageserver-protocol/node";
import { readWhole } from "../changes/overlay.ts";
import { Outdated, type Pipes } from "../programs/warm.ts";
import { ToolError, type ToolHost } from "../tool.ts";
import type { ServerSpec } from "./built-in-servers.ts";
import { Connection, uriOf } from "./connection.ts";
import { Diagnostics } from "./diagnostics.ts";
import { type OpenFile, Source } from "./source.ts";
import { Survey } from "./survey.ts";

/** Between questions. One question may open more. */
const MOST_OPEN = 30;
const EVENT = { created: FileChangeType.Created, changed: FileChangeType.Changed, deleted: FileChangeType.Deleted };

/** Content that is not on disk yet, by real path. `null` is a file that is about to go. */
export type Staged = ReadonlyMap<string, Buffer | null>;

/** A running server, and what it has been told of the files. */
export class LanguageServer {
  readonly connection: Connection;
  readonly diagnostics: Diagnostics;
  /** The longest unused first. */
  readonly files = new Map<string, OpenFile>();
  /** Numbers the versions of all files, so that one that is opened again never repeats a number. */
  private revision = 0;
  private setup: { spec: ServerSpec; survey: Survey } | undefined;
  private staged: Staged = new Map();

  constructor(pipes: Pipes) {
    this.connection = new Connection(pipes);
    this.diagnostics = new Diagnostics(this.connection);
  }

  /** Tells it of all that has changed. Call it before each question. */
  async catchUp(spec: ServerSpec, root: string, host: ToolHost, staged: Staged): Promise<void> {
    if (!this.setup) {
      const survey = new Survey(spec, root);
      await survey.changes(host);
      await this.connection.initialize(spec, root);
      this.setup = { spec, survey };
    }
    const isSame = JSON.stringify(spec) === JSON.stringify(this.setup.spec);
    const changes = isSame ? await this.setup.survey.changes(host) : "restart";
    if (changes === "restart") throw new Outdated("the project's setup keeps changing");
    this.staged = staged;

    const isUnseen = changes.some(({ real, kind }) => kind !== "changed" || !this.files.has(real));
    const surplus = [...this.files.keys()].slice(0, -MOST_OPEN);
    for (const file of [...this.files.values()]) {
      const bytes = this.tryToRead(file.real);
      if (bytes) await this.update(file, bytes);
      if (!bytes || surplus.includes(file.real)) await this.close(file);
    }
    if (changes.length > 0) {
      await this.notify("workspace/didChangeWatchedFiles", {
        changes: changes.map(({ real, kind }) => ({ uri: uriOf(real), type: EVENT[kind] })),
      });
    }
    if (isUnseen) await this.diagnostics.reloadIfDeaf();
    for (const [real, bytes] of staged)
      if (bytes && Object.hasOwn(spec.extensions, extname(real))) await this.open(real);
  }

  isAtWork(ms: number): Promise<boolean> {
    return this.connection.isAtWork(ms);
  }

  async open(real: string): Promise<OpenFile> {
    let file = this.files.get(real);
    if (!file) {
      const bytes = this.read(real);
      if (!bytes) throw new ToolError(`${real} does not exist.`);
      file = { real, uri: uriOf(real), source: new Source(bytes), version: ++this.revision };
      const languageId = this.setup?.spec.extensions[extname(real)] ?? extname(real).slice(1);
      const textDocument = { uri: file.uri, languageId, version: file.version, text: file.source.forServer };
      await this.notify("textDocument/didOpen", { textDocument });
    }
    this.files.delete(real);
    this.files.set(real, file);
    return file;
  }

  async close({ real, uri }: OpenFile): Promise<void> {
    this.files.delete(real);
    await this.notify("textDocument/didClose", { textDocument: { uri } });
  }

  private async update(file: OpenFile, bytes: Buffer): Promise<void> {
    if (bytes.equals(file.source.bytes)) return;
    const { real, uri } = file;
    const next = { real, uri, source: new Source(bytes), version: ++this.revision };
    this.files.set(real, next);
    await this.notify("textDocument/didChange", {
      textDocument: { uri, version: next.version },
      contentChanges: [{ text: next.source.forServer }],
    });
  }

  private read(real: string): Buffer | null {
    return this.staged.has(real) ? (this.staged.get(real) ?? null) : readWhole({ real, shown: real });
  }

  /** A file that has become unreadable must not fail questions about others. */
  private tryToRead(real: string): Buffer | null {
    try {
      return this.read(real);
    } catch {
      return null;
    }
  }

  private notify(method: string, params: object): Promise<void> {
    return this.connection.rpc.sendNotification(method, params);
  }
}
