import { messageOf } from "../../../protocol/errors.ts";
import { tail } from "../../../protocol/text.ts";
import { Candidates, MOST_SHOWN } from "./candidates.ts";
import { excerptOf } from "./excerpt.ts";
import { isPrompt } from "./line-kind.ts";
import { Screen } from "./screen.ts";

/** Of one command. Past as many characters between two reads, only the end is looked at. */
export const MOST_SAVED = 16_000_000;
/** An output that is shorter, and is shown whole, never touches the disk. */
const HELD_CHARACTERS = 64_000;
const SAVED_NOTE_ROOM = 300;

/** Where a session keeps the outputs that its model saw only in part. */
export interface SavedOutputs {
  /** Makes an empty file, and returns its path. */
  create(): string;
  append(path: string, text: string): void;
}

export interface Reading {
  text: string;
  /** The lines of `text` before the note on where the rest is. */
  outputLines: number;
  hasMore: boolean;
  endsInPrompt: boolean;
}

export function linesIn(text: string): number {
  return text ? text.split("\n").length : 0;
}

/** The output of one command or job, as the model gets it. */
export class ModelOutput {
  private readonly screen = new Screen((line) => this.addLine(line));
  private candidates = new Candidates();
  private lines = 0;
  private lastWords = "";
  private sinceRead = 0;
  private floodEnd = "";
  private unsaved = "";
  private savedLength = 0;
  private path: string | undefined;
  /** Why the file has stopped growing. */
  private fault: string | undefined;

  constructor(private readonly saved: SavedOutputs | undefined) {}

  add(chunk: string): void {
    if (this.sinceRead > MOST_SAVED) this.floodEnd = tail(this.floodEnd + chunk, HELD_CHARACTERS);
    else this.screen.write(chunk);
    this.sinceRead += chunk.length;
  }

  /** What has come since the last read, within `budget` characters. */
  read(budget: number): Reading {
    const isFlood = this.floodEnd !== "";
    if (isFlood) this.showEndOfFlood();
    this.screen.flush();
    const room = Math.max(SAVED_NOTE_ROOM, Math.min(budget, MOST_SHOWN) - SAVED_NOTE_ROOM);
    const { text, isWhole } = excerptOf(this.candidates, room);
    const hasMore = isFlood || !isWhole;
    if (hasMore) this.save();
    const endsInPrompt = isPrompt(this.lastWords);
    this.candidates = new Candidates();
    this.sinceRead = 0;
    this.lastWords = "";
    const shown = text.trimEnd();
    return {
      text: hasMore ? `${shown}\n${this.whereSaved()}` : shown,
      outputLines: linesIn(shown),
      hasMore,
      endsInPrompt,
    };
  }

  private showEndOfFlood(): void {
    this.screen.flush();
    this.save();
    this.fault ??= "it was too long";
    this.screen.write(`[Of ${this.sinceRead} characters, the middle was skipped here.]\n${this.floodEnd}`);
    this.floodEnd = "";
  }

  private addLine(line: string): void {
    this.candidates.add(line, ++this.lines);
    if (line !== "") this.lastWords = line;
    if (this.fault) return;
    this.unsaved += `${line}\n`;
    if (this.unsaved.length > HELD_CHARACTERS) this.save();
  }

  /** A full disk must not cost the model its result. */
  private save(): void {
    const text = this.unsaved;
    this.unsaved = "";
    if (!this.saved || this.fault) return;
    try {
      this.path ??= this.saved.create();
      this.saved.append(this.path, text);
      this.savedLength += text.length;
      if (this.savedLength > MOST_SAVED) this.fault = "it was too long";
    } catch (error) {
      this.fault = messageOf(error);
    }
  }

  private whereSaved(): string {
    const wayOut = "To see more, filter the output or send it to a file.";
    if (!this.path) return `[The rest is not saved${this.fault ? `: ${this.fault}` : ""}. ${wayOut}]`;
    if (this.fault) return `[Only the start is saved, in ${this.path}: ${this.fault}. ${wayOut}]`;
    return `[For the rest, grep or read_file ${this.path} (${this.lines} lines)]`;
  }
}
