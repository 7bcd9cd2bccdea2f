import { expect, test } from "vitest";
import { receiptLines } from "../../../client/display/lasting.ts";
import { PLAIN } from "../../../client/display/style.ts";
import { clockTime, span } from "../../../client/display/time.ts";

test("a receipt that is not met never says passed, owns up to what is unknown, and keeps names as text", () => {
  const odd = { path: "a\x1b[2J\n✓ b", change: "deleted" } as const;
  const lastCheck = { ok: true, attempt: 1, outcome: "exit code 0", output: "", ms: 1 };
  const receipt = {
    command: "make",
    isMet: false,
    tries: 2,
    lastCheck,
    files: [odd],
    fileCount: 9,
    isIncomplete: true,
    tests: [],
    scripts: [odd],
    ms: 0,
  };
  const lines = receiptLines({ status: "cancelled", receipt }, PLAIN);
  expect(lines.join("\n")).toMatch(
    /not met \(cancelled\).*and 8 more \(incomplete.*touched the check itself: a␛\[2J ✓ b deleted/s,
  );
  expect(lines.join("\n")).not.toContain("passed");
});

test("times are short, and name another day", () => {
  expect([0, 59_600, 3_605_000, 90_000_000].map(span)).toEqual(["0s", "1m", "1h", "1d 1h"]);
  const at = (day, hour, minute) => new Date(2030, 0, day, hour, minute).getTime();
  const times = [at(1, 9, 1), at(1, 14, 5), at(2, 3, 0)].map((time) => clockTime(time, at(1, 9, 0)));
  expect(times).toEqual(["09:01:00", "14:05", "03:00 on 2 Jan"]);
  expect(clockTime(at(366, 3, 0), at(1, 9, 0))).toBe("03:00 on 1 Jan 2031");
});
