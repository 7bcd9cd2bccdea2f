import { readFileSync, statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import type { Logger } from "pino";
import type { EventBody } from "../../protocol/events/events.ts";
import { LARGEST_WHOLE_FILE } from "../../tools/changes/overlay.ts";
import { Folder } from "../../tools/folder.ts";
import { versionOf } from "../../tools/seen-files.ts";
import { isSettled, stampOf } from "../../tools/stamp.ts";
import { LazyWatch } from "../config/watch.ts";
import type { KnownFile } from "../store/seen-files.ts";
import type { Store } from "../store/store.ts";

const MOST_CHECKED = 2000;
const MOST_WATCHED = 64;
const MOST_NAMED = 30;
const READ_AT_ONCE = 32 * 1024;

type Found = Pick<KnownFile, "version" | "stamp">;

interface Change {
  file: KnownFile;
  /** Absent if it was not made through Hearth. */
  author?: { sessionId: string | null };
}

/**
 * Finds, during one turn, which files have changed since the session saw them. A step costs one stat a file.
 * Hints only get a changed file hashed ahead of time, while the model is still writing.
 */
export class FileNews {
  private readonly hashed = new Map<string, Found>();
  /** Changed by someone else and then by the session's own command, so their last author is not the whole story. */
  private readonly foreign = new Set<string>();
  private readonly watch: LazyWatch;

  constructor(
    private readonly services: { store: Store; logger: Logger },
    private readonly sessionId: string,
    private readonly cwd: string,
  ) {
    this.watch = new LazyWatch((real) => this.ifUnchanged(real) ?? void this.look(real), services.logger);
  }

  /** The most recently seen first. */
  known(): KnownFile[] {
    return this.services.store.seenFiles.known(this.sessionId, MOST_CHECKED);
  }

  /** Hands over a notice if there is news of the `known` files. Each change is told once. */
  async tell(known: KnownFile[], append: (notice: EventBody) => void): Promise<void> {
    const changes = await this.changes(known);
    const news = changes.filter(({ author }) => !this.isOwn(author));
    if (news.length > 0) append({ type: "context.added", topic: "files", text: this.describe(news) });
    this.markKnown(changes);
  }

  /** What changes while the session's own command runs is no news, unless the journal names someone else. */
  async during<Outcome>(command: () => Promise<Outcome>): Promise<Outcome> {
    const earlier = await this.changes();
    const untold = new Set(earlier.flatMap(({ file, author }) => (this.isOwn(author) ? [] : file.real)));
    const outcome = await command();
    const changes = await this.changes();
    for (const { file, author } of changes)
      if (untold.has(file.real) && this.isOwn(author)) this.foreign.add(file.real);
    this.markKnown(changes.filter(({ file, author }) => !author && !untold.has(file.real)));
    return outcome;
  }

  /** Saves the stats that were learnt, so that the next turn need not hash those files again. */
  close(): void {
    this.watch.close();
    if (this.hashed.size === 0) return;
    const { seenFiles } = this.services.store;
    seenFiles.restamp(this.sessionId, this.hashed);
  }

  private async changes(known = this.known()): Promise<Change[]> {
    const { journal } = this.services.store;
    this.watch.set(known.slice(0, MOST_WATCHED).map(({ real }) => real));
    const changes: Change[] = [];
    for (const file of known) {
      const { real, since } = file;
      const found = this.ifUnchanged(real, file) ?? (await this.look(real));
      if (!found) continue;
      if (found.version !== file.version) {
        const author = this.foreign.has(real) ? undefined : journal.authorOf(real, found.version, since);
        changes.push({ file: { ...found, real, since: Date.now() }, author });
      }
    }
    return changes;
  }

  private isOwn(author: Change["author"]): boolean {
    return author?.sessionId === this.sessionId;
  }

  private markKnown(changes: Change[]): void {
    const files = changes.map(({ file }) => file);
    this.services.store.seenFiles.notice(this.sessionId, files);
    for (const { real } of files) this.foreign.delete(real);
  }

  /** What is known of a file, if its stat shows that to hold. */
  private ifUnchanged(real: string, known?: Found): Found | undefined {
    try {
      const stamp = stampOf(statSync(real, { throwIfNoEntry: false }));
      const found = known?.stamp === stamp ? known : this.hashed.get(real);
      return found?.stamp === stamp ? found : undefined;
    } catch {
      return undefined;
    }
  }

  /** Nothing is said of a file that cannot be read: the tool that next needs it says why. */
  private async look(real: string): Promise<Found | undefined> {
    try {
      const stats = statSync(real, { throwIfNoEntry: false });
      const stamp = stampOf(stats);
      const reliable = isSettled(stats) ? stamp : null;
      const isWhole = !stats || (stats.isFile() && stats.size <= LARGEST_WHOLE_FILE);
      const found = {
        version: isWhole ? versionOf(stats ? await bytesOf(real, stats.size) : null) : stamp,
        stamp: reliable,
      };
      this.hashed.set(real, found);
      return found;
    } catch {
      return undefined;
    }
  }

  private describe(news: Change[]): string {
    const folder = new Folder(this.cwd, undefined);
    const lines = news.slice(0, MOST_NAMED).map(({ file, author }) => {
      const by = author?.sessionId ? ` by session ${author.sessionId.slice(0, 8)}` : author ? " by hearth batch" : "";
      return `- ${JSON.stringify(folder.placeOf(file.real).shown)} ${file.version === versionOf(null) ? "deleted" : "changed"}${by}`;
    });
    if (news.length > MOST_NAMED) lines.push(`- and ${news.length - MOST_NAMED} more`);
    return `Files changed since you saw them. Read them again before relying on them.\n${lines.join("\n")}`;
  }
}

/** A small file is read sooner than the thread pool could be asked to. */
function bytesOf(real: string, size: number): Buffer | Promise<Buffer> {
  return size <= READ_AT_ONCE ? readFileSync(real) : readFile(real);
}
