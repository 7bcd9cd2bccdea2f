import * as z from "zod";
import { oneLine } from "../../protocol/text.ts";
import { parseJson, readMessages } from "../programs/server-messages.ts";
import type { Pipes } from "../programs/warm.ts";

const Answer = z.object({ id: z.number(), findings: z.array(z.string()) });

/** A validator that stays running. `docs/guides/checks.md` gives the protocol. */
export class ValidatorProcess {
  private lastId = 0;
  private onFindings: (findings: string[]) => void = () => {};

  constructor(private readonly pipes: Pipes) {
    void readMessages(pipes, { framing: "lines", largestMib: 4, onFrame: (line) => this.receive(line) });
  }

  findingsIn(file: string): Promise<string[]> {
    this.pipes.stdin.write(`${JSON.stringify({ id: ++this.lastId, file })}\n`);
    return new Promise((resolve) => {
      this.onFindings = resolve;
    });
  }

  /** The validators' protocol has no way to tell of progress. */
  async isAtWork(): Promise<boolean> {
    return false;
  }

  private receive(line: string): boolean {
    const answer = Answer.safeParse(parseJson(line)).data;
    if (!answer) throw new Error(`its answer is not {"id": NUMBER, "findings": [TEXT]}: ${oneLine(line, 100)}`);
    if (answer.id === this.lastId) this.onFindings(answer.findings);
    return true;
  }
}
