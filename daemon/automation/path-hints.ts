import { type FSWatcher, statSync, watch } from "node:fs";
import { basename, dirname, join } from "node:path";
import { systemCode } from "../../protocol/errors.ts";
import { stampOf } from "../../tools/stamp.ts";

/** A burst is over after this much quiet, and a path that is never quiet is looked at all the same. */
const QUIET_MS = 700;
const LONGEST_BURST_MS = 30_000;
const POLL_MS = 2000;
/** Network disks send no events, so every so many polls take in the paths that do have a watcher. */
const POLLS_TO_A_SWEEP = 30;

/**
 * Says when a path may have changed, once for a burst. It keeps one watcher of the system's for each folder, where
 * chokidar would hold tens of kilobytes for each file. Where there can be no watcher, it polls.
 */
export class PathHints {
  /** Each path's stamp at the last poll. */
  private readonly paths = new Map<string, string>();
  private readonly watchers = new Map<string, FSWatcher>();
  private readonly unwatched = new Set<string>();
  private readonly bursts = new Map<string, { since: number; last: number; timer: NodeJS.Timeout }>();
  private poller: NodeJS.Timeout | undefined;
  private polls = 0;

  /** `at` is the time of the burst's last sign. */
  constructor(private readonly onHint: (path: string, at: number) => void) {}

  add(path: string): void {
    if (!this.paths.has(path)) this.paths.set(path, "");
    this.attach(path);
    this.poller ??= setInterval(() => this.poll(), POLL_MS).unref();
  }

  keepOnly(paths: string[]): void {
    const wanted = new Set(paths);
    const folders = new Set(paths.flatMap((path) => [path, dirname(path)]));
    for (const path of this.paths.keys()) if (!wanted.has(path)) this.paths.delete(path);
    for (const path of this.unwatched) if (!wanted.has(path)) this.unwatched.delete(path);
    for (const folder of this.watchers.keys()) if (!folders.has(folder)) this.detach(folder);
    if (paths.length > 0) return;
    clearInterval(this.poller);
    this.poller = undefined;
  }

  hint(path: string): void {
    const now = Date.now();
    const burst = this.bursts.get(path);
    if (burst) {
      burst.last = now;
      if (now - burst.since < LONGEST_BURST_MS) burst.timer.refresh();
    } else if (this.paths.has(path)) {
      this.bursts.set(path, { since: now, last: now, timer: setTimeout(() => this.settle(path), QUIET_MS).unref() });
    }
  }

  private settle(path: string): void {
    const at = this.bursts.get(path)?.last ?? Date.now();
    this.bursts.delete(path);
    if (!this.paths.has(path)) return;
    this.attach(path);
    this.onHint(path, at);
  }

  private attach(path: string): void {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      this.paths.set(path, stampOf(stats));
      for (const folder of stats?.isDirectory() ? [dirname(path), path] : [dirname(path)]) this.listen(folder);
      this.unwatched.delete(path);
    } catch (error) {
      if (!systemCode(error)) throw error;
      this.unwatched.add(path);
    }
  }

  private listen(folder: string): void {
    if (this.watchers.has(folder)) return;
    const lose = (): void => {
      this.detach(folder);
      for (const path of this.paths.keys()) if (dirname(path) === folder) this.hint(path);
    };
    const watcher = watch(folder, { persistent: false }, (_event, name) => {
      this.hint(folder);
      // A folder that is deleted or moved reports its own name, and nothing after that.
      if (!name || name === basename(folder)) lose();
      else this.hint(join(folder, name));
    });
    this.watchers.set(folder, watcher.on("error", lose));
  }

  private detach(folder: string): void {
    this.watchers.get(folder)?.close();
    this.watchers.delete(folder);
  }

  private poll(): void {
    for (const path of ++this.polls % POLLS_TO_A_SWEEP === 0 ? [...this.paths.keys()] : [...this.unwatched]) {
      const before = this.paths.get(path);
      this.attach(path);
      if (this.paths.get(path) !== before) this.hint(path);
    }
  }
}
