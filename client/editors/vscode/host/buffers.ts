import * as vscode from "vscode";
import { isError } from "../../../../protocol/errors.ts";
import type { BufferCallback } from "../../../../protocol/methods/methods.ts";
import type { Daemon } from "./daemon.ts";
import { realPath } from "./folders.ts";

/** Lends unsaved text to sessions. The daemon then refuses to change those files, and the extension writes none. */
export class Buffers {
  private served = new Set<string>();

  constructor(private readonly daemon: Daemon) {
    daemon.onChange(() => {
      this.served = new Set();
      daemon.connection?.serve("buffer/read", async ({ path }: BufferCallback) => ({ text: unsavedText(path) }));
    });
  }

  /** Lasts as long as the connection does. */
  async serve(sessionId: string): Promise<void> {
    const { served } = this;
    if (served.has(sessionId) || !this.daemon.connection) return;
    await this.daemon.connection.call("session/serveBuffers", { sessionId }).catch((error: unknown) => {
      if (!isError(error, "NotFound")) throw error;
    });
    served.add(sessionId);
  }
}

/** A buffer with no changes of the user's is never given: it may only lag behind the disk. */
function unsavedText(path: string): string | undefined {
  const real = realPath(path);
  return vscode.workspace.textDocuments
    .find(({ isDirty, uri }) => isDirty && uri.scheme === "file" && realPath(uri.fsPath) === real)
    ?.getText();
}
