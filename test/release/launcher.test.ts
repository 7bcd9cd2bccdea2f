import { cpSync, readdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, startHearth, until } from "../support/index.ts";

test("a first turn needs only the start pack and no undici, and leaves its code cached; a chunk that is gone is explained", async () => {
  const report = 'process.on("exit", () => console.log(process.moduleLoadList.join()));';
  const h = await startHearth({ files: { "report.cjs": report } });
  // A copy, since other tests share the cache of the build itself.
  const dist = join(h.scratch, "copy", "dist");
  cpSync(join(ROOT, "dist"), dist, { recursive: true, filter: (path) => basename(path) !== "compiled" });
  for (const name of ["node_modules", "migrations"]) symlinkSync(join(ROOT, name), join(dist, "..", name));
  const hearth = (...args) => h.spawn(process.execPath, [join(dist, "hearth.cjs"), ...args]).finished;
  const cached = () => readdirSync(join(dist, "compiled"));
  const warmed = () => cached().flatMap((name) => /^(\w+)-start.*-warmed$/.exec(name)?.[1] ?? []);

  await hearth("--version");
  expect(warmed()).toEqual([]);
  for (const reply of ["Compiled.", "Cached."]) {
    const daemon = h.spawn(process.execPath, ["--require", h.path("report.cjs"), join(dist, "daemon.cjs")]);
    await until(() => daemon.output.stdout);
    h.model.script(reply);
    expect(await hearth("run", "hi")).toMatchObject({ code: 0, stdout: `${reply}\n` });
    daemon.child.kill();
    const { stdout: modules } = await daemon.finished;
    expect(modules).toContain("NativeModule http");
    expect(modules).not.toContain("undici");
    expect(warmed().sort()).toEqual(["daemon", "hearth"]);
  }
  // The watcher of the config file is loaded a moment after the start.
  expect(cached().filter((name) => /^daemon-(?!start|chokidar)/.test(name))).toEqual([]);

  // A new build gives its chunks new names.
  await hearth("daemon", "start");
  for (const name of readdirSync(dist)) if (/^(daemon-provider|hearth-sessions)-/.test(name)) rmSync(join(dist, name));
  const otherWire = ["--provider", "openai", "--api-key", "dummy", "--base-url", h.model.url];
  const explained = /upgraded or rebuilt while it ran.*`hearth daemon stop`/;
  expect((await hearth("run", ...otherWire, "hi")).stderr).toMatch(explained);
  expect((await hearth("sessions")).stderr).toMatch(explained);
});
