/** One line of `hearth doctor`. A `warning` or a `failed` says how to mend it. */
export interface Finding {
  check: string;
  status: "ok" | "warning" | "failed" | "skipped";
  detail: string;
}
