-- Trust follows a project into its worktrees, and outlives the checkout that it was given in.
-- All three are null in older rows.
ALTER TABLE trust ADD COLUMN project TEXT;
-- The root, relative to the top of its checkout.
ALTER TABLE trust ADD COLUMN folder TEXT;
-- The names of the hooks that can block a call, as a JSON list.
ALTER TABLE trust ADD COLUMN guards TEXT;
