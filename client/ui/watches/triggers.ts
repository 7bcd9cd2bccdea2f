import { pullRequestOf } from "../../../protocol/content/trigger-text.ts";
import type { Trigger } from "../../../protocol/content/watch.ts";

/** One way to say when a watch fires: its field in the form, and what the field's text means. */
interface TriggerField {
  name: string;
  label: string;
  hint: string;
  type?: "number" | "datetime-local";
  /** Each firing can have a session of its own. */
  isTimed?: true;
  read(typed: string): Trigger;
}

export const TRIGGERS = {
  delay: {
    name: "After a while",
    label: "Minutes from now",
    hint: "It fires once.",
    type: "number",
    isTimed: true,
    read: (typed) => ahead(Number(typed) * 60),
  },
  time: {
    name: "At a time",
    label: "Date and time",
    hint: "It fires once, by this device's clock.",
    type: "datetime-local",
    isTimed: true,
    read: (typed) => ahead((new Date(typed).getTime() - Date.now()) / 1000),
  },
  schedule: {
    name: "On a schedule",
    label: "Schedule",
    hint: "Minute, hour, day, month and weekday, as for cron: 0 9 * * 1-5 is 9:00 on working days.",
    isTimed: true,
    read: (cron) => ({ cron }),
  },
  file: {
    name: "When a file changes",
    label: "File or folder",
    hint: "From the session's folder. It need not exist yet.",
    read: (file) => ({ file }),
  },
  pr: {
    name: "On news of a pull request",
    label: "Number or branch",
    hint: "A failed check, a review, a conflict or its end.",
    read: (typed) => ({ pr: pullRequestOf(typed) }),
  },
} satisfies Record<string, TriggerField>;

export function triggerField(kind: string): TriggerField {
  return TRIGGERS[kind as keyof typeof TRIGGERS];
}

function ahead(seconds: number): Trigger {
  if (!(seconds > 0)) throw new Error("That time is not in the future. Choose a later one.");
  return { seconds };
}
