/** SQL for the ids of a session and all the sub-agents below it. `id` is an expression, and is used twice. */
export function withDescendants(id: string): string {
  return `(SELECT ${id} UNION ALL SELECT descendant FROM lineage WHERE ancestor = ${id})`;
}

/** SQL for whether the session `id` waits for the approval `a`, itself or through a sub-agent. `id` is used twice. */
export function waitsFor(id: string): string {
  return `(a.session_id = ${id} OR EXISTS (SELECT 1 FROM relays r WHERE approval_id = a.id AND r.session_id = ${id}))`;
}
