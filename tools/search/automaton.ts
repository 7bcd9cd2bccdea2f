const MOST_STATES = 20_000;
const DEEPEST_GROUP = 100;
const GROUP = /\((?:\?(?:[:=!]|<\w+>))?/y;
const ONE_CHARACTER =
  /\[(?:\\.|[^\]\\])*\]|\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|c[a-zA-Z]|[0-3][0-7]{0,2}|[4-7][0-7]?|.)|./sy;
const BOUNDARY = /[$^]|\\[bB]/y;
const REPEAT = /(?:([*+?])|\{(\d+)(,(\d*))?\})\??/y;

/** Between two characters of a text. A side is empty where the text starts or ends. */
export interface Position {
  before: string;
  after: string;
  /** The states from which the rest of the text is accepted, as far as they are known. */
  live: Set<State>;
}

export interface State {
  id: number;
  /** How many look-aheads it lies in. */
  depth: number;
  /** The moves that lead here by reading a character. */
  reads: { from: State; character: RegExp }[];
  /** Transitions that read nothing. */
  skips: { from: State; holds?: (position: Position) => boolean }[];
}

/** Thompson's construction for a valid regular expression. What it throws completes "The glob ... ". */
export class Automaton {
  readonly start: State;
  /** By depth, the states in which the expression or a look-ahead has matched. */
  readonly ends: State[][] = [];
  private count = 0;
  private groups = 0;
  private at = 0;

  constructor(private readonly regex: RegExp) {
    this.start = this.expression(0);
  }

  private expression(depth: number): State {
    const start = this.state(depth);
    const end = this.choice(start);
    this.ends[depth] ??= [];
    this.ends[depth].push(end);
    return start;
  }

  private choice(from: State): State {
    const end = this.state(from.depth);
    do {
      let last = from;
      while (!"|)".includes(this.regex.source.charAt(this.at))) last = this.repeated(last);
      end.skips.push({ from: last });
    } while (this.regex.source[this.at++] === "|");
    return end;
  }

  private repeated(from: State): State {
    const atomAt = this.at;
    const copy = (after: State): [State, State] => {
      this.at = atomAt;
      const entry = this.state(from.depth, { from: after });
      return [entry, this.atom(entry)];
    };
    let [entry, exit] = copy(from);
    const repeat = this.take(REPEAT);
    if (!repeat) return exit;
    const next = this.at;
    const [, sign, low, comma, high] = repeat;
    const least = sign ? Number(sign === "+") : Number(low);
    const isEndless = sign ? sign !== "?" : comma !== undefined && high === "";
    const most = sign ? 1 : isEndless ? Math.max(least, 1) : Number(high ?? low);
    const end = this.state(from.depth);
    if (least === 0) end.skips.push({ from });
    for (let count = 1; count <= most; count++) {
      if (count > 1) [entry, exit] = copy(exit);
      if (count >= least) end.skips.push({ from: exit });
    }
    if (isEndless) entry.skips.push({ from: exit });
    this.at = next;
    return end;
  }

  private atom(from: State): State {
    const group = this.take(GROUP)?.[0];
    if (group) return this.group(from, group);
    const boundary = this.take(BOUNDARY)?.[0];
    if (boundary) return this.state(from.depth, { from, holds: (position) => isAt(boundary, position) });
    const source = this.take(ONE_CHARACTER)?.[0] ?? "";
    if (/^\\[1-9]/.test(source) && /(?<!\\)\((?!\?)/.test(this.regex.source)) throw new Error("refers back to a group");
    const to = this.state(from.depth);
    to.reads.push({ from, character: new RegExp(source, this.regex.flags) });
    return to;
  }

  private group(from: State, opening: string): State {
    if (this.regex.source[this.at] === "?") throw new Error("looks behind");
    if (++this.groups > DEEPEST_GROUP) throw new Error(`nests over ${DEEPEST_GROUP} deep`);
    const ahead = /[=!]$/.test(opening) ? this.expression(from.depth + 1) : undefined;
    const end = ahead
      ? this.state(from.depth, { from, holds: ({ live }) => live.has(ahead) === (opening === "(?=") })
      : this.choice(from);
    this.groups--;
    return end;
  }

  private state(depth: number, ...skips: State["skips"]): State {
    if (this.count === MOST_STATES) throw new Error("has too many parts");
    return { id: this.count++, depth, reads: [], skips };
  }

  private take(token: RegExp): RegExpExecArray | null {
    token.lastIndex = this.at;
    const found = token.exec(this.regex.source);
    if (found) this.at = token.lastIndex;
    return found;
  }
}

function isAt(boundary: string, { before, after }: Position): boolean {
  if (boundary === "^") return before === "";
  if (boundary === "$") return after === "";
  return (/\w/.test(before) !== /\w/.test(after)) === (boundary === "\\b");
}
