import { printTable } from "../rig.ts";

/** What the command line asks of every group of rows. */
export interface Plan {
  withPeers: boolean;
  passes: number;
  taskPasses: number;
  /** A built checkout of an earlier release. */
  against?: string;
}

/** A figure that was not measured is absent, which makes every ratio with it NaN. */
export type Figures = Record<string, number>;

export function printFigures(title: string, labels: Record<string, string>, figures: Figures): void {
  const rows = Object.entries(labels).map(([key, label]): [string, number] => [label, figures[key]]);
  printTable([[title, ""], ...rows.filter(([, value]) => Number.isFinite(value))]);
}
