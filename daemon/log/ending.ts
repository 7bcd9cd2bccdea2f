/** Ends a turn early with the status `stopped`. Its message says why, and how to go on. */
export class TurnStopped extends Error {}
