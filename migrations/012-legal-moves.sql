-- Recovery trusts these states, so a fault in the code must fail its transaction rather than move one wrongly.
CREATE TRIGGER change_set_moves BEFORE UPDATE OF state ON change_sets
WHEN old.state != new.state AND old.state || ' ' || new.state NOT IN (
  'open applied', 'open stuck', 'applied undone', 'applied evicted', 'evicted undone',
  -- A command that ends after an undo has changes of its own.
  'undone applied'
)
BEGIN
  SELECT RAISE(ABORT, 'a change set cannot make that move');
END;

CREATE TRIGGER approval_moves BEFORE UPDATE OF decision ON approvals
WHEN old.decision IS NOT NULL AND old.decision IS NOT new.decision
BEGIN
  SELECT RAISE(ABORT, 'an approval is decided only once');
END;
