import { expect, test } from "vitest";
import { startHearth } from "../support/index.ts";
import { expectAccessible, hasChromium, newTab, openPage } from "./rig.ts";

test.skipIf(!hasChromium)("a link signs one browser in, once", async () => {
  const h = await startHearth();
  const { page, web } = await openPage(h);
  expect(page.url()).not.toContain(new URL(web.url).hash);
  expect(await page.context().cookies()).toEqual([]);

  const other = (await newTab({ size: "phone" })).page;
  await other.goto(web.url);
  await other.getByRole("heading", { name: "This link has been used, or has expired" }).waitFor();
  await expectAccessible(other);
  await other.reload();
  await other.getByRole("heading", { name: "This browser is not signed in" }).waitFor();

  await h.cli(["web", "--sign-out"]);
  await page.getByRole("heading", { name: "This browser is not signed in" }).waitFor();
});
