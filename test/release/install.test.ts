import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hasProgram, ROOT, startHearth } from "../support/index.ts";

const TARGETS = ["linux-x64", "linux-arm64", "darwin-arm64"];
const OWN_TARGET = `${process.platform}-${process.arch}`;

/** A release on a loopback server, whose executables only say their target. */
async function startRelease() {
  const h = await startHearth();
  const server = createServer((request, response) => {
    if (h.exists(`.${request.url}`)) response.end(readFileSync(h.path(`.${request.url}`)));
    else response.writeHead(404).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}`;

  const pack = (target, script) => {
    h.write({ hearth: `#!/bin/sh\n${script}\n` });
    chmodSync(h.path("hearth"), 0o755);
    execFileSync("tar", ["-czf", `hearth-${target}.tar.gz`, "hearth"], { cwd: h.project });
  };
  const render = (address = url) =>
    h.spawn(process.execPath, [join(ROOT, "scripts/release/installers.mjs"), ".", address]).finished;
  for (const target of TARGETS) pack(target, `echo ${target}`);
  expect(await render()).toMatchObject({ code: 0 });
  return { h, url, pack, render };
}

test.runIf(hasProgram("curl"))("the install script installs only a whole executable that runs here", async () => {
  const { h, url, pack, render } = await startRelease();
  const folder = join(h.userHome, "my bin");
  const sh = (...args) => h.spawn("sh", args, { env: { HEARTH_INSTALL_DIR: folder } }).finished;
  const expectInstalled = async () => {
    expect(readdirSync(folder)).toEqual(["hearth"]);
    expect((await h.spawn(join(folder, "hearth"), []).finished).stdout).toBe(`${OWN_TARGET}\n`);
  };
  const expectRefusal = async (args, cause) => {
    expect(await sh(...args)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    await expectInstalled();
  };

  expect(await sh("install.sh")).toMatchObject({ code: 0, stdout: expect.stringContaining(`Add ${folder} to`) });
  await expectInstalled();
  const unrendered = join(ROOT, "scripts/release/install.sh");
  expect(await sh(unrendered, `${url}/`)).toMatchObject({ code: 0 });
  await expectRefusal([unrendered], "Give the address");
  await expectRefusal(["install.sh", `${url}/absent`], "Could not download");

  pack(OWN_TARGET, "exit 3");
  await expectRefusal(["install.sh"], "checksum");
  await render();
  await expectRefusal(["install.sh"], "does not run");
  h.write({ SHA256SUMS: "" });
  await expectRefusal(["install.sh"], `has no hearth-${OWN_TARGET}.tar.gz`);
});

test.runIf(hasProgram("ruby"))("the formula is Ruby, and gives each system its archive and checksum", async () => {
  const { h, url, render } = await startRelease();
  const homebrew = `class Formula
      def self.method_missing(name, *words) = block_given? ? (puts name; yield) : puts(words)
      def self.test = nil
    end
    load "./hearth.rb"`;
  const { code, stdout } = await h.spawn("ruby", ["-e", homebrew]).finished;
  const download = (target) => {
    const [sum, name] = h.read("SHA256SUMS").match(`\\w+  hearth-${target}.tar.gz`)[0].split("  ");
    return `${url}/${name}\n${sum}`;
  };
  expect(code).toBe(0);
  expect(stdout).toContain(`on_macos\non_arm\n${download("darwin-arm64")}\non_linux\n`);
  expect(stdout).toContain(`on_linux\non_arm\n${download("linux-arm64")}\non_intel\n${download("linux-x64")}\n`);
  expect(await render(`${url}/it's`)).toMatchObject({ code: 2, stderr: expect.stringContaining("Usage") });
});
