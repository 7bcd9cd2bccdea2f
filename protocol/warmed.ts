/** Tells `scripts/launcher.cjs` that this process has had a model's reply, so its compiled code is worth keeping. */
export function announceWarmed(): void {
  (process as NodeJS.EventEmitter).emit("hearth:warmed");
}
