/**
 * Acts once no key has come for a while. A process that was held up runs its timers before it reads the keys that came
 * meanwhile, so this lets them be read first.
 */
export class QuietTimer {
  private readonly timer: NodeJS.Timeout;
  private afterReading: NodeJS.Immediate | undefined;

  constructor(act: () => void, ms: number) {
    this.timer = setTimeout(() => {
      this.afterReading = setImmediate(act);
    }, ms);
  }

  restart(): void {
    clearImmediate(this.afterReading);
    this.timer.refresh();
  }

  cancel(): void {
    clearImmediate(this.afterReading);
    clearTimeout(this.timer);
  }
}
