// Makes the deadlines of a Node program ten times as long, and leaves its short pauses as they are.
const longer = (ms) => (ms >= 1500 && ms <= 60_000 ? ms * 10 : ms);
const { setTimeout } = globalThis;
const { timeout } = AbortSignal;
globalThis.setTimeout = (act, ms, ...args) => setTimeout(act, longer(ms), ...args);
AbortSignal.timeout = (ms) => timeout.call(AbortSignal, ms <= 60_000 ? ms * 10 : ms);
