import { chmodSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { deferred, ofType, startSession, until, YOLO } from "../../support/index.ts";

const read = (path) => ({ tool: "read_file", input: { path } });
const status = { tool: "git", input: { op: "status" } };
const write = (path, content) => ({ tool: "write_file", input: { path, content } });

/** The model stops before its last call. A git that leaves a mark shows when the early calls have been made. */
async function start(files) {
  const started = await startSession({ files: { ...files, ".git/HEAD": "" }, settings: YOLO });
  const { h, model } = started;
  h.write({ "../bin/git": `#!/bin/sh\ncase "$*" in *status*) echo >> "${h.path("../marks")}";; esac\n` });
  chmodSync(h.path("../bin/git"), 0o755);
  const hearth = await h.connect({ env: { PATH: `${h.path("../bin")}:${h.env.PATH}` } });
  const session = await hearth.createSession({ cwd: h.project, settings: YOLO });
  model.script("Hello.");
  await session.send("hello");
  const marks = () => (existsSync(h.path("../marks")) ? h.read("../marks").length : 0);
  const reply = async (calls, meanwhile) => {
    const [before, { promise, resolve }] = [marks(), deferred()];
    model.script({ calls, hangAfter: (calls.indexOf(status) + 1) * 2, resume: promise }, "Done.");
    const turn = session.send("go");
    await until(() => marks() > before);
    await meanwhile();
    resolve();
    await turn;
    return { results: model.lastRequest.lastResults.map(({ text }) => text), statuses: marks() - before };
  };
  return { h, model, hearth, session, reply };
}

test.skipIf(process.platform === "win32")(
  "reads start while the reply streams, and count only once it is whole",
  async () => {
    const { h, model, hearth, session, reply } = await start({ "a.txt": "first", "b.txt": "secret" });
    const early = await reply([read("a.txt"), status, write("a.txt", "second"), read("a.txt")], async () => {
      expect(ofType(await h.events(session.id), "tool.started")).toEqual([]);
    });
    expect(early.statuses).toBe(1);
    expect([early.results[0], early.results[3]]).toEqual([
      expect.stringContaining("first"),
      expect.stringContaining("second"),
    ]);
    expect(ofType(await h.events(session.id), "tool.started")).toHaveLength(4);

    const changed = await reply([read("b.txt"), status, read("a.txt")], async () => h.write({ "b.txt": "newer" }));
    expect(changed.results[0]).toContain("secret");
    expect(model.lastRequest.lastText).toContain('"b.txt" changed');

    const denied = await reply([read("b.txt"), status, read("a.txt")], () =>
      hearth.call("session/update", { sessionId: session.id, settings: { permissions: { deny: ["read(b.txt)"] } } }),
    );
    expect(denied.results[0]).toContain("Denied by the user's rule");
  },
);
