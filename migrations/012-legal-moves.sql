-- Recovery trusts an approval's decision, so a fault in the code must fail its transaction rather than change one.
CREATE TRIGGER approval_moves BEFORE UPDATE OF decision ON approvals
WHEN old.decision IS NOT NULL AND old.decision IS NOT new.decision
BEGIN
  SELECT RAISE(ABORT, 'an approval is decided only once');
END;
