export interface Finding {
  state: "holds" | "broken" | "could not tell";
  why?: string;
}

export const HOLDS: Finding = { state: "holds" };

export function broken(why: string): Finding {
  return { state: "broken", why };
}

export function unsure(why: string): Finding {
  return { state: "could not tell", why };
}
