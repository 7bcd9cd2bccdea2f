/** Tells `scripts/launcher.cjs` that this process has been through a turn, so its compiled code is worth keeping. */
export function announceWarmed(): void {
  (process as NodeJS.EventEmitter).emit("hearth:warmed");
}
