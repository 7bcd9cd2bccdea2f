// With HEARTH_TEST_CLI, this shows that the package and the single executable carry the page.
import { expect, test } from "vitest";
import { fetchFrom, signedIn } from "../client/web/fake-page.ts";
import { startHearth } from "../support/index.ts";
import { startWeb } from "../support/web.ts";

test("hearth web serves every file that the page names, and connects it to the daemon", async () => {
  const h = await startHearth();
  const web = await startWeb(h);
  const paths = new Set(["/"]);
  for (const path of paths) {
    const { status, body } = await fetchFrom(web, path);
    const packed = await fetchFrom(web, path, { "accept-encoding": "gzip, br" });
    expect([status, packed.headers["content-encoding"]], path).toEqual([200, "gzip"]);
    for (const [, named] of body.matchAll(/"(\/[\w-]+\.(?:js|css|svg))"/g)) paths.add(named);
  }
  expect([...paths]).toContainEqual(expect.stringMatching(/^\/main-\w+\.js$/));
  expect((await (await signedIn(web)).call("daemon/status")).result.pid).toBe(await h.daemonPid());
});
