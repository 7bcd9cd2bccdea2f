/** 53 bits of a text, never 0. Numbers take far less room than the ids of a long log would. */
export function fingerprint(text: string): number {
  let [low, high] = [0x811c9dc5, 0x2545f491];
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    low = Math.imul(low ^ unit, 0x01000193);
    high = Math.imul(high ^ unit, 0x5bd1e995);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0) || 1;
}

/** Gives each call an id that all providers take: its own, unless that is odd, too long or perhaps used already. */
export class CallIds {
  private readonly used = new Set<number>();
  private renamed = 0;

  claim(wanted: string): string {
    let id = wanted;
    while (!/^[\w-]{1,40}$/.test(id) || this.used.has(smallPrint(id))) id = `call_renamed_${++this.renamed}`;
    this.used.add(smallPrint(id));
    return id;
  }
}

/** A `Set` holds numbers of 30 bits without boxing them. Two ids that share one only cost a new name. */
function smallPrint(id: string): number {
  return (fingerprint(id) % 2 ** 30) | 0;
}

export function validToolName(name: string): string {
  return name.replace(/[^\w-]/g, "_").slice(0, 64) || "unnamed";
}
