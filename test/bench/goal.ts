import { printTable } from "./rig.ts";

export type Goal = [name: string, measured: number, atMost: number];

/** Prints each goal as met or missed. One whose figure is no number was not measured, and gets the advice in its place. */
export function printGoals(rows: { goal: Goal; advice?: string }[]): void {
  const cells = rows.map(({ goal: [name, measured, atMost], advice = "" }) => {
    const limit = Number.isNaN(atMost) ? "" : String(Number(atMost.toPrecision(3)));
    if (!Number.isFinite(measured) || !limit) return [name, "", limit, `NOT MEASURED. ${advice}`];
    if (measured < 0) return [name, "", limit, "NOT MEASURED. Noise made a time negative: add --passes."];
    return [name, measured < 1 ? measured.toFixed(3) : measured, limit, measured <= atMost ? "met" : "MISSED"];
  });
  printTable([["Goal", "Measured", "At most", ""], ...cells]);
}
