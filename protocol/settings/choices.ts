// No zod here: the CLI needs these on its way to every turn.

/** From the tightest to the loosest. */
export const MODES = ["plan", "ask", "accept-edits", "yolo"] as const;

export const EFFORTS = ["low", "medium", "high", "xhigh", "max"] as const;

/** Begins the source, in `config/get`, of a provider that nobody chose and that was worked out from the keys at hand. */
export const INFERRED = "follows from";
