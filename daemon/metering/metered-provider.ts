import {
  type Counted,
  ModelError,
  type ModelRequest,
  type Provider,
  type Reply,
  type ReplyListener,
} from "../providers/common/provider.ts";
import { BYTES_PER_TOKEN, estimateTokens } from "../providers/common/tokens.ts";
import { keepWarm, type Warming } from "./keep-warm.ts";
import { Meter, type MeterParts } from "./meter.ts";

/** One turn's provider. Each request is checked against the budgets first, and goes into the ledger afterwards. */
export class MeteredProvider implements Provider {
  private readonly meter: Meter;
  private warming: Warming | undefined;
  private wasInvalid = false;

  constructor(
    private readonly provider: Provider,
    parts: MeterParts,
  ) {
    this.meter = new Meter(parts);
  }

  listModels(signal: AbortSignal): Promise<string[]> {
    return this.provider.listModels(signal);
  }

  async complete(request: ModelRequest, listener: ReplyListener): Promise<Reply> {
    await this.stopWarming();
    this.meter.requireBudget();
    const warm = this.provider.warm?.bind(this.provider);
    const sent = { purpose: request.purpose, sentAt: Date.now(), isRepair: this.wasInvalid, hasTtl: Boolean(warm) };
    const progress = new Progress(request);
    const writable = () => this.meter.parts.store.whenWritable({ signal: listener.signal });
    const reply = await this.provider
      .complete(request, progress.watching(listener))
      .finally(writable)
      .catch(async (error: unknown) => {
        this.wasInvalid ||= error instanceof ModelError && error.kind === "invalid";
        const counted = progress.estimate();
        if (counted) await this.meter.record({ ...sent, ...counted });
        throw error;
      });
    this.wasInvalid = false;
    for (const counted of reply.alsoBilled ?? []) await this.meter.record({ ...sent, ...counted });
    await this.meter.record({ ...sent, model: reply.model, usage: reply.usage, searches: reply.searches });

    const willWait = reply.blocks.some((block) => block.type === "tool_call");
    if (warm && willWait && request.settings.keepWarmUsd > 0) {
      this.warming = keepWarm(this.meter, () => warm(request, listener.signal), listener.signal);
    }
    return reply;
  }

  /** To be called when the turn ends. */
  async stopWarming(): Promise<void> {
    const { warming } = this;
    this.warming = undefined;
    await warming?.stop();
  }
}

/** How far a reply has come. One that is cancelled or breaks off is charged for all the same. */
class Progress {
  private counted: Counted | undefined;
  private bytes = 0;

  constructor(private readonly request: ModelRequest) {}

  watching(listener: ReplyListener): ReplyListener {
    return {
      ...listener,
      onCounted: (counted) => {
        this.counted = counted;
        listener.onCounted?.(counted);
      },
      onDelta: (kind, text, tool) => {
        this.bytes += Buffer.byteLength(text);
        listener.onDelta(kind, text, tool);
      },
    };
  }

  /** `undefined` if the reply never began. */
  estimate(): Counted | undefined {
    if (!this.counted && this.bytes === 0) return undefined;
    const { model, usage } = this.counted ?? {
      model: this.request.settings.model,
      usage: { input: estimateTokens(this.request), output: 0, cacheRead: 0, cacheWrite: 0 },
    };
    const output = Math.max(usage.output, Math.ceil(this.bytes / BYTES_PER_TOKEN));
    return { model, usage: { ...usage, output, estimated: true } };
  }
}
