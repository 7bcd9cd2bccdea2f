import type { Logger } from "pino";

export interface FileWatch {
  add(path: string): void;
  unwatch(path: string): void;
  close(): Promise<void>;
}

/**
 * Hints that single files have changed. Nothing may depend on them: a watch can fail, and then only logs it.
 * While a file is absent its folder is listed again at every write to a neighbour, so poll where those are busy.
 */
export async function watchFiles(
  paths: string[],
  onChange: (path: string) => void,
  logger: Logger,
  pollMs?: number,
): Promise<FileWatch> {
  const { watch } = await import("chokidar");
  const polling = pollMs ? { usePolling: true, interval: pollMs } : {};
  return watch(paths, { ignoreInitial: true, depth: 0, ...polling })
    .on("all", (_event, path) => onChange(path))
    .on("error", (error) => logger.warn({ err: error }, "cannot watch files"));
}

const START_AFTER_MS = 2000;
/** Long enough for a write to be over, and for its stamp to be one that can be relied on. */
const QUIET_MS = 100;

/** Hints about a changing set of files. It starts late, so that a short turn never pays for it. */
export class LazyWatch {
  private wanted = new Set<string>();
  private watch: Promise<FileWatch | undefined> | undefined;
  private start: NodeJS.Timeout | undefined;
  private readonly quiet = new Map<string, NodeJS.Timeout>();

  constructor(
    private readonly onChange: (path: string) => void,
    private readonly logger: Logger,
  ) {}

  set(paths: string[]): void {
    const [earlier, wanted] = [this.wanted, new Set(paths)];
    this.wanted = wanted;
    if (wanted.size > 0) this.start ??= setTimeout(() => this.open(), START_AFTER_MS).unref();
    void this.watch?.then((watch) => {
      for (const path of earlier) if (!wanted.has(path)) watch?.unwatch(path);
      for (const path of wanted) if (!earlier.has(path)) watch?.add(path);
    });
  }

  close(): void {
    for (const timer of [this.start, ...this.quiet.values()]) clearTimeout(timer);
    void this.watch?.then((watch) => watch?.close());
  }

  private open(): void {
    const hint = (path: string): void => {
      clearTimeout(this.quiet.get(path));
      this.quiet.set(path, setTimeout(() => this.onChange(path), QUIET_MS).unref());
    };
    this.watch = watchFiles([...this.wanted], hint, this.logger).catch(
      (error) => void this.logger.warn({ err: error }, "cannot watch files"),
    );
  }
}
