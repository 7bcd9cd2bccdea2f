/** Starts the `callId` of a request to gather something for a slash command, which no tool call stands behind. */
export const GATHER_CALL = "gather-";
