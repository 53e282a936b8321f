SELECT pg_temp.stop('The copy is not done. Run the step before this one first.') WHERE (SELECT bool_and(is_ready) FROM copies) IS NOT TRUE \gexec
SET lock_timeout = 0;
SELECT definition FROM pghorizon_upgrade.later WHERE to_regclass(name) IS NULL \gexec
SELECT format('ANALYZE %s', srrelid::regclass) FROM copies
UNION ALL SELECT format('ANALYZE %s', oid::regclass) FROM pg_class WHERE relkind = 'p' AND NOT relispartition \gexec
SELECT format('REFRESH MATERIALIZED VIEW %s', oid::regclass) FROM pg_class WHERE relkind = 'm' ORDER BY oid \gexec
