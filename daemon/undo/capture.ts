import { join } from "node:path";
import type { Logger } from "pino";
import type { Env } from "../../protocol/environment.ts";
import { messageOf } from "../../protocol/errors.ts";
import { oneLine } from "../../protocol/text.ts";
import { contains, type Folder, realPathOf } from "../../tools/folder.ts";
import { isPresent } from "../../tools/sandbox/placeholders.ts";
import { unlessAborted } from "../../tools/unless-aborted.ts";
import { projectFolders } from "../config/files/project.ts";
import type { CommandJournal, JournalStore } from "../store/journal/journal.ts";
import { changesSince } from "./compare.ts";
import { Repository } from "./scan/repository.ts";
import { type Snapshot, takeSnapshot } from "./snapshot.ts";

const WARM_MS = 10 * 60_000;

export interface CaptureSite {
  folder: Folder;
  env: Env;
  signal: AbortSignal;
  journal: CommandJournal;
}

/** Journals what commands do to the files of a git repository. */
export class Captures {
  private readonly running = new Set<{ root: string; isOverlapped: boolean }>();
  private readonly warm = new Map<string, { snapshot: Snapshot; expiry: NodeJS.Timeout }>();
  private readonly warming = new Map<string, Promise<void>>();

  constructor(
    private readonly journal: JournalStore,
    private readonly hearthHome: string,
    private readonly logger: Logger,
  ) {}

  /** Runs the command whatever becomes of the capture. */
  async around<Outcome>(site: CaptureSite, command: string, run: () => Promise<Outcome>): Promise<Outcome> {
    const root = rootOf(site.folder);
    const self = { root, isOverlapped: false };
    for (const other of this.running) {
      if (contains(root, other.root) || contains(other.root, root)) self.isOverlapped = other.isOverlapped = true;
    }
    this.running.add(self);
    const warn = (error: unknown): void => this.logger.warn({ err: error }, "cannot journal a command");
    const finish = await this.begin(site, oneLine(command, 80), self).catch(warn);
    try {
      return await run();
    } finally {
      await finish?.().catch(warn);
      this.running.delete(self);
    }
  }

  /** Takes a repository's first snapshot early. The command's own then has only to check it, as it would any earlier one. */
  async warmUp({ folder, env, signal }: Omit<CaptureSite, "journal">): Promise<void> {
    const root = rootOf(folder);
    if (this.warm.has(root) || this.warming.has(root) || !isPresent(join(root, ".git"))) return;
    const warming = takeSnapshot(new Repository(root, env), undefined, signal)
      .then((snapshot) => this.keepWarm(root, snapshot))
      .finally(() => this.warming.delete(root));
    this.warming.set(root, warming);
    await warming;
  }

  private async begin(
    { folder, env, signal, journal }: CaptureSite,
    command: string,
    self: { root: string; isOverlapped: boolean },
  ): Promise<(() => Promise<void>) | undefined> {
    const { root } = self;
    if (!isPresent(join(root, ".git"))) {
      journal.beginCommand(command, uncaptured("it ran outside a git repository"));
      return undefined;
    }
    const record = journal.beginCommand(command, uncaptured("the daemon stopped while it ran"));
    // A change set that is under way may replace its files, or put them back, while the command runs.
    const pending = new Set(
      this.journal.unfinished().flatMap(({ id }) => this.journal.changes(id).map(({ real }) => real)),
    );
    const giveUp = (error: unknown): undefined => void record.finish([], uncaptured(oneLine(messageOf(error), 300)));
    const repository = new Repository(root, env);
    await unlessAborted(this.warming.get(root) ?? Promise.resolve(), signal).catch(() => {});
    const snapshot = await takeSnapshot(repository, this.warm.get(root)?.snapshot, signal).catch(giveUp);
    if (!snapshot) return undefined;
    this.keepWarm(root, snapshot);

    const capture = async (): Promise<void> => {
      const home = realPathOf(this.hearthHome);
      const writtenByTools = (): string[] => this.journal.pathsAfter(record.id).filter((real) => contains(root, real));
      const written = new Set(writtenByTools());
      const { entries, gap } = await changesSince(snapshot, repository, (real) => {
        if (written.has(real) || pending.has(real)) return "also written by another session or a batch meanwhile";
        return contains(home, real) || !folder.admits(real) ? "denied to tools" : undefined;
      });
      const isMixed = self.isOverlapped || writtenByTools().length > written.size;
      if (isMixed && entries.length > 0) throw new Error("another session worked in the repository at the same time");
      await this.journal.storeAhead(entries);
      record.finish(entries, gap);
    };
    return () => capture().catch(giveUp);
  }

  private keepWarm(root: string, snapshot: Snapshot): void {
    clearTimeout(this.warm.get(root)?.expiry);
    this.warm.set(root, { snapshot, expiry: setTimeout(() => this.warm.delete(root), WARM_MS).unref() });
  }
}

function rootOf({ root }: Folder): string {
  return projectFolders(root).at(-1) ?? root;
}

function uncaptured(reason: string): string {
  return `its changes to files were not captured: ${reason}.`;
}
