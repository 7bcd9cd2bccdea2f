import { printTable } from "./rig.ts";

/** `floor` is the same figure for a program that does only what cannot be left out. */
export type Goal = [name: string, measured: number, atMost: number, floor?: number];

/** Prints each goal as met or missed. One whose figure is no number was not measured, and gets the advice in its place. */
export function printGoals(rows: { goal: Goal; advice?: string }[]): void {
  const cells = rows.map(({ goal: [name, measured, atMost, floor], advice = "" }) => {
    const limit = Number.isNaN(atMost) ? "" : String(Number(atMost.toPrecision(3)));
    if (!Number.isFinite(measured) || !limit) return [name, "", limit, "", `NOT MEASURED. ${advice}`];
    if (measured < 0) return [name, "", limit, "", "NOT MEASURED. Noise made a time negative: add --passes."];
    const shown = (figure: number) => (figure < 1 ? figure.toFixed(3) : figure);
    return [
      name,
      shown(measured),
      limit,
      floor === undefined ? "" : shown(floor),
      measured <= atMost ? "met" : "MISSED",
    ];
  });
  printTable([["Goal", "Measured", "At most", "Floor", ""], ...cells]);
}
