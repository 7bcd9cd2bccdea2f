import { CallStore } from "./calls.ts";
import { EventStore } from "./events.ts";
import { ForgePostStore } from "./forge-posts.ts";
import { JournalStore } from "./journal/journal.ts";
import { LastingStore } from "./lasting.ts";
import { LedgerStore } from "./ledger.ts";
import { LogStore } from "./logs.ts";
import { OutcomeStore } from "./outcomes.ts";
import { LandingStore } from "./parallel/landings.ts";
import { WorktreeStore } from "./parallel/worktrees.ts";
import { PrefixStore } from "./prefixes.ts";
import { ProcessStore } from "./processes.ts";
import { PromptStore } from "./prompts.ts";
import { RefusedFieldStore } from "./refused-fields.ts";
import { ApprovalStore } from "./rights/approvals.ts";
import { PermissionStore } from "./rights/permissions.ts";
import { TrustStore } from "./rights/trust.ts";
import { SeenFileStore } from "./seen-files.ts";
import { SessionStore } from "./sessions.ts";
import { Database } from "./sqlite/database.ts";
import { SymbolStore } from "./symbols.ts";
import { WatchStore } from "./watches.ts";

export type Store = ReturnType<typeof openStore>;

export function openStore(path: string, migrationsFolder: string) {
  const db = new Database(path, migrationsFolder);
  return {
    approvals: new ApprovalStore(db),
    calls: new CallStore(db),
    events: new EventStore(db),
    forgePosts: new ForgePostStore(db),
    journal: new JournalStore(db),
    landings: new LandingStore(db),
    lasting: new LastingStore(db),
    ledger: new LedgerStore(db),
    permissions: new PermissionStore(db),
    logs: new LogStore(db),
    outcomes: new OutcomeStore(db),
    prefixes: new PrefixStore(db),
    processes: new ProcessStore(db),
    prompts: new PromptStore(db),
    refusedFields: new RefusedFieldStore(db),
    seenFiles: new SeenFileStore(db),
    sessions: new SessionStore(db),
    trust: new TrustStore(db),
    symbols: new SymbolStore(db),
    watches: new WatchStore(db),
    worktrees: new WorktreeStore(db),
    eventually: (work: () => void): void => db.eventually(work),
    hasPostponed: (): boolean => db.hasPostponed,
    transaction: <Result>(work: () => Result): Result => db.transaction(work),
    inSlices: (steps: Iterator<unknown>): Promise<void> => db.inSlices(steps),
    ifPossible: (work: () => void): boolean => db.ifPossible(work),
    isLocked: (): boolean => db.isLocked(),
    whenWritable: (patience?: { signal?: AbortSignal }): Promise<void> => db.whenWritable(patience),
    close: (): void => db.close(),
  };
}
