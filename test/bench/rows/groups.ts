// Every goal of the default run, in groups that are measured together.
import type { Goal } from "../goal.ts";
import { inRig, type Rig } from "../rig.ts";
import { soak, soakGoals } from "../soak.ts";
import { goals as undoGoals } from "../undo.ts";
import type { Figures, Plan } from "./figures.ts";
import { longSessionGoals, measureLongSession } from "./long-session.ts";
import { measureMemory, memoryGoals } from "./memory.ts";
import { measureReplies, replyGoals } from "./replies.ts";
import { measureWholeTask, wholeTaskGoals } from "./whole-task.ts";

const SHORT_SOAK = { minutes: 0.5, samples: 5 };

export interface Group {
  measure(plan: Plan): Promise<Goal[]>;
  /** Its goals with no figures, for a run that did not measure them. */
  unmeasured: Goal[];
  needsLinux?: boolean;
  /** What a goal lacks that is still without a figure when the group has been measured. */
  lacks?: "peers" | "against";
}

function group(measure: (rig: Rig, plan: Plan) => Promise<Figures>, goals: (figures: Figures) => Goal[]): Group {
  return { measure: async (plan) => goals(await inRig((rig) => measure(rig, plan))), unmeasured: goals({}) };
}

export const GROUPS: Record<string, Group> = {
  replies: { ...group(measureReplies, replyGoals), lacks: "peers" },
  session: group(measureLongSession, longSessionGoals),
  memory: { ...group(measureMemory, memoryGoals), needsLinux: true, lacks: "peers" },
  undo: {
    measure: ({ against }) => undoGoals(against),
    unmeasured: [
      ["bash true with its undo capture in 10,000 files, to 7a6f5d6's", Number.NaN, 0.2],
      ["bash true with its undo capture in 100,000 files, to 7a6f5d6's", Number.NaN, 1],
      ["KB stored for a one-line edit of a 1 MB file, after the first", Number.NaN, 20],
      ["Longest stall of other clients, ms", Number.NaN, 50],
    ],
    lacks: "against",
  },
  soak: {
    measure: async () => soakGoals(await inRig((rig) => soak(rig, SHORT_SOAK))),
    unmeasured: soakGoals(),
    needsLinux: true,
  },
  task: { ...group(measureWholeTask, wholeTaskGoals), needsLinux: true, lacks: "peers" },
};
