/** The `tool` of the question that ends a turn in plan mode. No call stands behind this question. */
export const PLAN_QUESTION = "plan";

export const PLAN_CHOICES = { start: "Start", fresh: "Start with a fresh context", revise: "Revise" } as const;
