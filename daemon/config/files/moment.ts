let moment: Map<unknown, Map<string, unknown>> | undefined;

/** Runs work that only reads and never waits. Within it, what `perMoment` wraps looks at the disk once for each path. */
export function atOneMoment<Result>(work: () => Result): Result {
  if (moment) return work();
  moment = new Map();
  try {
    return work();
  } finally {
    moment = undefined;
  }
}

/** The result is shared within a moment, and must not be changed. */
export function perMoment<Result>(read: (path: string) => Result): (path: string) => Result {
  return (path) =>
    atOneMoment(() => {
      const known = (moment?.get(read) ?? new Map()) as Map<string, Result>;
      moment?.set(read, known);
      if (!known.has(path)) known.set(path, read(path));
      return known.get(path) as Result;
    });
}
