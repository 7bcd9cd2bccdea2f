// Loaded ahead of the daemon with `--require`. A timer of the named length starts over until the named file exists.
const { existsSync } = require("node:fs");
const promises = require("node:timers/promises");

const { HELD_TIMER_MS, HELD_TIMER_GATE } = process.env;
const isHeld = (ms) => ms === Number(HELD_TIMER_MS);
const mayRing = () => existsSync(HELD_TIMER_GATE);

const { setTimeout: later } = globalThis;
globalThis.setTimeout = (ring, ms, ...args) => {
  if (!isHeld(ms)) return later(ring, ms, ...args);
  const timer = later(() => (mayRing() ? ring(...args) : timer.refresh()), ms);
  return timer;
};

const { setTimeout: sleep } = promises;
promises.setTimeout = async (ms, value, options) => {
  do await sleep(ms, undefined, options);
  while (isHeld(ms) && !mayRing());
  return value;
};

const { timeout } = AbortSignal;
AbortSignal.timeout = (ms) => {
  if (!isHeld(ms)) return timeout(ms);
  const controller = new AbortController();
  setTimeout(() => controller.abort(new DOMException("The time is up.", "TimeoutError")), ms).unref();
  return controller.signal;
};
