import { Automaton, type Position, type State } from "./automaton.ts";

const MOST_REMEMBERED = 200_000;

/** The live states at a position, and the steps to the position before it that have been worked out. */
interface Step {
  live: Set<State>;
  earlier: Map<number, Step>;
}

/**
 * Whether a regular expression matches at the start of a text, in time linear in the text. Engines such as RE2 lack
 * the look-aheads that globs compile to. Reading the text backwards settles each of them before it is needed.
 */
export function linearMatcher(regex: RegExp): (text: string) => boolean {
  const automaton = new Automaton(regex);
  const seesWords = /\\b/i.test(regex.source);
  const steps = new Map<string, Step>();
  const beyondEnd: Step = { live: new Set(), earlier: new Map() };
  let remembered = 0;

  const stepBack = (later: Step, before: string, after: string): Step => {
    if (remembered > MOST_REMEMBERED) {
      steps.clear();
      beyondEnd.earlier.clear();
      remembered = 0;
    }
    const live = liveStates(automaton, later.live, { before, after, live: new Set() });
    const key = String(Uint16Array.from(live, ({ id }) => id).sort());
    const step = steps.get(key) ?? { live, earlier: new Map() };
    remembered += step.live === live ? live.size : 1;
    steps.set(key, step);
    return step;
  };

  return (text) => {
    let step = beyondEnd;
    for (let at = text.length; at >= 0; at--) {
      const context = at === 0 ? 0 : seesWords && /\w/.test(text.charAt(at - 1)) ? 1 : 2;
      const key = (at === text.length ? -1 : text.charCodeAt(at)) * 3 + context;
      let earlier = step.earlier.get(key);
      if (!earlier) {
        earlier = stepBack(step, text.charAt(at - 1), text.charAt(at));
        step.earlier.set(key, earlier);
      }
      step = earlier;
    }
    return step.live.has(automaton.start);
  };
}

function liveStates({ ends }: Automaton, later: Set<State>, position: Position): Set<State> {
  const pending = ends.map((states) => [...states]);
  for (const { reads } of later) {
    for (const { from, character } of reads) if (character.test(position.after)) pending[from.depth]?.push(from);
  }
  for (const states of pending.reverse()) {
    for (const state of states) {
      if (position.live.has(state)) continue;
      position.live.add(state);
      for (const { from, holds } of state.skips) if (holds?.(position) ?? true) states.push(from);
    }
  }
  return position.live;
}
