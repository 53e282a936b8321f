SELECT to_regnamespace('pghorizon_upgrade') IS NOT NULL AS is_due \gset
\if :is_due
SELECT pg_temp.stop('The upgrade is being undone. Finish the steps that undo it.') FROM pghorizon_upgrade.facts WHERE version = {other} AND kind = 'stopped' \gexec
CALL pg_temp.wait($$
  SELECT 'the new server has not been opened for writes' WHERE NOT EXISTS (SELECT FROM pghorizon_upgrade.facts WHERE kind = 'opened')
$$, 'Run the step before this one first.');
DROP SUBSCRIPTION IF EXISTS pghorizon_back;
\endif
{clear_old}
