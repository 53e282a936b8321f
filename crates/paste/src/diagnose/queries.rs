//! The SQL that findings offer. It runs on PostgreSQL 14 and later, and every name in it is quoted.

use super::links::UNNAMED;
use crate::export::{identifier, literal};

/// Everything that can hold the horizon or keep WAL, oldest first.
pub(super) const HOLDERS: &str = "\
SELECT * FROM (
  SELECT pid, NULL AS slot_name, NULL::bool AS active, state, now() - xact_start AS xact_age, backend_xid, backend_xmin AS xmin,
         greatest(age(backend_xid), age(backend_xmin)) AS xmin_age, NULL AS retained_wal
  FROM pg_stat_activity WHERE coalesce(backend_xid, backend_xmin) IS NOT NULL AND pid <> pg_backend_pid()
  UNION ALL
  SELECT NULL, NULL, NULL, 'prepared', now() - prepared, transaction, NULL, age(transaction), NULL FROM pg_prepared_xacts
  UNION ALL
  SELECT active_pid, slot_name, active, NULL, NULL, NULL, xmin, age(xmin),
         CASE WHEN NOT pg_is_in_recovery() THEN pg_size_pretty(pg_current_wal_lsn() - restart_lsn) END
  FROM pg_replication_slots
) holders ORDER BY xmin_age DESC NULLS LAST;";

pub(super) const SLOTS: &str = "\
SELECT now(), slot_name, slot_type, active, wal_status, safe_wal_size, xmin, catalog_xmin,
       restart_lsn, confirmed_flush_lsn, pg_current_wal_lsn()
FROM pg_replication_slots;";

pub(super) const SENDERS: &str = "\
SELECT now(), application_name, state, sync_state, sent_lsn, write_lsn, flush_lsn, replay_lsn, replay_lag, pg_current_wal_lsn()
FROM pg_stat_replication;";

pub(super) const WRITERS: &str = "\
SELECT pid, state, now() - xact_start AS xact_age, backend_xid, backend_xmin, application_name
FROM pg_stat_activity WHERE backend_xid IS NOT NULL ORDER BY age(backend_xid) DESC LIMIT 5;
SELECT gid, transaction, now() - prepared AS xact_age FROM pg_prepared_xacts;";

pub(super) const TABLE_STATES: &str = "\
SELECT subname, srrelid::regclass, srsubstate FROM pg_subscription_rel JOIN pg_subscription s ON s.oid = srsubid
WHERE srsubstate <> 'r';";

pub(super) const FROZEN_AGES: &str = "SELECT datname, age(datfrozenxid) FROM pg_database ORDER BY 2 DESC;";

pub(super) fn slot(name: &str) -> String {
    format!("{} WHERE slot_name = {};", SLOTS.trim_end_matches(';'), literal(name))
}

pub(super) fn drop_slot(name: &str) -> String {
    format!("SELECT pg_drop_replication_slot({});", literal(name))
}

/// A subscription's workers, and what each waits for.
pub(super) fn workers(subscription: &str) -> String {
    let which =
        if subscription == UNNAMED { String::new() } else { format!(" WHERE subname = {}", literal(subscription)) };
    format!(
        "SELECT now(), subname, pid, relid::regclass, received_lsn, wait_event_type, pg_blocking_pids(pid) AS blocked_by\n\
         FROM pg_stat_subscription LEFT JOIN pg_stat_activity USING (pid){which};"
    )
}

pub(super) fn setting(name: &str) -> String {
    format!("SELECT name, setting, unit, source FROM pg_settings WHERE name = {};", literal(name))
}

pub(super) fn alter_subscription(name: &str, action: &str) -> String {
    format!("ALTER SUBSCRIPTION {} {action};", identifier(name))
}

/// Ends a backend, but only while `still` holds, since its pid may have gone to another.
pub(super) fn terminate(pid: u32, still: &str) -> String {
    format!("SELECT pg_terminate_backend(pid) FROM pg_stat_activity\nWHERE pid = {pid} AND {still};")
}

/// `schema.table`, or a table on the search path.
pub(super) fn table(name: &str) -> String {
    name.splitn(2, '.').map(identifier).collect::<Vec<_>>().join(".")
}

/// Moves the one local row that has a key into a table of its own, and gives that table's name too. `None` where the
/// key is not a list of plain columns with a value for each.
pub(super) fn set_aside(
    table: &str,
    (columns, values): &(String, String),
    finish_lsn: &str,
) -> Option<(String, String)> {
    let (schema, name) = table.split_once('.')?;
    let plain = |column: &str| {
        let quoted =
            column.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).filter(|inside| !inside.contains('"'));
        quoted.or(crate::export::is_slot_name(column).then_some(column)).map(identifier)
    };
    let columns: Vec<String> = columns.split(", ").map(plain).collect::<Option<_>>()?;
    let values: Vec<&str> = if columns.len() == 1 { vec![values] } else { values.split(", ").collect() };
    (values.len() == columns.len()).then_some(())?;
    let matches: Vec<String> =
        columns.iter().zip(values).map(|(column, value)| format!("{column} = {}", literal(value))).collect();
    let lsn = finish_lsn.replace('/', "_").to_ascii_lowercase();
    let aside = format!("{schema}.{}_aside_{lsn}", &name[..name.floor_char_boundary(36)]);
    let body = format!(
        "BEGIN\n  \
           IF EXISTS (SELECT FROM pg_publication_tables WHERE (schemaname, tablename) = ({}, {})) THEN\n    \
             RAISE 'This server publishes the table, so the DELETE would reach its subscribers.';\n  \
           END IF;\n  \
           SET LOCAL lock_timeout = '5s';\n  \
           SET LOCAL session_replication_role = replica;  -- so that no foreign key cascades\n  \
           CREATE TABLE {kept} AS\n    \
             WITH moved AS (DELETE FROM {} WHERE {} RETURNING *) TABLE moved;\n  \
           IF (SELECT count(*) FROM {kept}) <> 1 THEN\n    \
             RAISE 'The key does not match exactly one row, so nothing is changed.';\n  \
           END IF;\n\
         END",
        literal(schema),
        literal(name),
        self::table(table),
        matches.join(" AND "),
        kept = self::table(&aside),
    );
    Some((format!("DO $$\n{body} $$;"), aside))
}
