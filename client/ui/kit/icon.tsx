import type { JSX } from "preact";

const RING = "M21 12a9 9 0 1 1-18 0 9 9 0 0 1 18 0";

/** Strokes on a grid of 24. */
const PATHS = {
  agent: "M6 4v8a4 4 0 0 0 4 4h9M15 12l4 4-4 4",
  alert: "M12 4 2.5 20h19zM12 10v4.5M12 17.3v.1",
  back: "M15 5l-7 7 7 7",
  bell: "M6 10a6 6 0 0 1 12 0c0 5 2 7 2 7H4s2-2 2-7M10 20.5h4",
  branch:
    "M7 3v13M9.5 18.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M20 6a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M17.5 8.5c0 6-4 9-8 10",
  chart: "M5 20v-8M12 20V4M19 20V9",
  check: "M5 12.5l4.5 4.5L19 7",
  chevron: "M9 5l7 7-7 7",
  circle: RING,
  clock: `${RING}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  comment: "M4 5h16v11H10l-4 4v-4H4z",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  done: `${RING}M8.5 12.5 11 15l4.5-5.5`,
  dot: "M14 12a2 2 0 1 1-4 0 2 2 0 0 1 4 0",
  down: "M12 5v14M6 13l6 6 6-6",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  failed: `${RING}M9 9l6 6M15 9l-6 6`,
  file: "M6 3h8l5 5v13H6zM14 3v5h5",
  flame: "M12 2.5c.5 4.5 7 6.5 7 12.5a7 7 0 0 1-14 0c0-2 .9-3.6 2.2-5 .4 1.4 1.1 2.2 2.1 2.5C8.8 8.5 9.5 5 12 2.5z",
  folder: "M3 5h6l2 3h10v11H3z",
  globe: `${RING}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18`,
  goal: `${RING}M16 12a4 4 0 1 1-8 0 4 4 0 0 1 8 0M12 12v.1`,
  image: "M4 4h16v16H4zM4 17l5-5 4 4 2.5-2.5L20 18M15 8.5v.1",
  inbox: "M3 13l3-8h12l3 8v6H3zM3 13h5l1.5 3h5l1.5-3h5",
  info: `${RING}M12 11v5M12 8v.1`,
  land: "M7 8v13M9.5 5.5a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M21 15a2.5 2.5 0 1 1-5 0 2.5 2.5 0 0 1 5 0M7 8c1 4.5 4.5 7 9 7",
  pause: "M9 5v14M15 5v14",
  plan: "M11 6h9M11 12h9M11 18h9M3.5 6 5 7.5 7.5 4.5M3.5 12 5 13.5l2.5-3M5 18h1",
  plus: "M12 5v14M5 12h14",
  question: `${RING}M9.5 9.5a2.5 2.5 0 1 1 3.7 2.2c-.8.4-1.2 1-1.2 1.8M12 16.5v.1`,
  search: "M17 10.5a6.5 6.5 0 1 1-13 0 6.5 6.5 0 0 1 13 0M15.5 15.5 20 20",
  send: "M12 19V5M6 11l6-6 6 6",
  spinner: "M21 12a9 9 0 1 1-9-9",
  stop: "M7 7h10v10H7z",
  terminal: "M5 7l5 5-5 5M13 18h6",
  trash: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  undo: "M8 5 4 9l4 4M4 9h10a5.5 5.5 0 0 1 0 11h-4",
};

export type IconName = keyof typeof PATHS;

/** Decoration only: the text beside it, or its button's label, says what it means. */
export function Icon({ name }: { name: IconName }): JSX.Element {
  return (
    <svg class={`icon icon-${name}`} viewBox="0 0 24 24" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
