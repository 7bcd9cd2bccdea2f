// Plays generated turns again and again, with a crash or a failed write at each durable step in turn.
import { expect, onTestFinished, test } from "vitest";
import { type Harness, startHearth } from "../support/index.ts";
import { type Fault, SteppedDaemon } from "./daemon.ts";
import { Run } from "./run.ts";
import { CONFIG, type Scenario, scenarios } from "./scenario.ts";
import { count, IS_LONG } from "./tally.ts";

const SEED = Number(process.env.HEARTH_TEST_SEED ?? 1);
const SCENARIOS = Number(process.env.HEARTH_TEST_SCENARIOS ?? (IS_LONG ? 12 : 4));
/**
 * Every so many steps are tried, from a first one that differs between scenarios. A kill while a question is open leaves a
 * turn that goes on, so the short run tries each of those.
 */
const SWEEPS = IS_LONG
  ? [
      { kind: "kill", stride: 1 },
      { kind: "error", stride: 6 },
      { kind: "full", stride: 6 },
    ]
  : [
      { kind: "kill", stride: 16 },
      { kind: "kill", stride: 1, only: "approval.resolved" },
      { kind: "error", stride: 40 },
      { kind: "full", stride: 40 },
    ];
const MOST_RECOVERY_STEPS = 4;

class Rig {
  daemon: SteppedDaemon;

  constructor(readonly h: Harness) {}

  async restart(fault?: Fault): Promise<boolean> {
    await this.daemon?.kill();
    this.daemon = new SteppedDaemon(this.h, fault);
    return this.daemon.listening;
  }

  /** Returns the step that was struck, or nothing if the scenario has fewer. */
  async strike(scenario: Scenario, fault: Fault): Promise<string | undefined> {
    const run = new Run(this.h, scenario);
    await run.attach();
    await this.daemon.set(fault);
    // On a full disk nothing moves, so room is made once the daemon has had time to meet it.
    let waits = 0;
    await run.play(
      () => !this.daemon.isAlive || (fault.kind === "full" && Boolean(this.daemon.struck) && ++waits > 12),
    );
    await this.daemon.set();
    const step = this.daemon.struck;

    if (fault.kind === "kill" && step) await this.recover(run, fault);
    else {
      expect(this.daemon.isAlive, "the daemon outlives a failed write").toBe(true);
      await run.finish();
      await run.writeElsewhere();
    }
    const before = await run.check();
    await this.restart();
    await run.attach();
    expect(await run.check(), "a further restart changes nothing").toEqual(before);
    await run.goOn();
    run.close();
    return step;
  }

  /** Crashes again at one of the recovery's own steps, if it has that many. */
  async recover(run: Run, { at }: Fault): Promise<void> {
    await this.daemon.exited;
    await this.restart({ kind: "kill", at: 1 + (at % MOST_RECOVERY_STEPS) });
    // Until the fault is lifted, it can strike a daemon that is listening already.
    await this.daemon.set();
    if (!this.daemon.isAlive) {
      count("kill in recovery", this.daemon.struck);
      await this.restart();
    }
    await run.attach();
  }
}

test.for(scenarios(SEED, SCENARIOS).map((scenario, index) => ({ scenario, index })))(
  `scenario %# of seed ${SEED} loses nothing and repeats nothing`,
  { timeout: IS_LONG ? 1_800_000 : 180_000 },
  async ({ scenario, index }) => {
    const rig = new Rig(await startHearth({ config: CONFIG }));
    onTestFinished(() => rig.daemon.kill());
    await rig.restart();
    for (const { kind, stride, only } of SWEEPS) {
      for (let at = 1 + ((index * 7 + kind.length) % stride); ; at += stride) {
        const step = await rig.strike(scenario, { kind, at, only }).catch((error) => {
          error.message += `\n${kind} at ${only ?? "step"} ${at} of ${JSON.stringify(scenario)}`;
          throw error;
        });
        if (!step) break;
        count(kind, step);
      }
    }
  },
);
