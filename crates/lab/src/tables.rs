//! A workload's own tables as SQL, and its transaction as a pgbench script.

use pghorizon_paste::export::{Layout, Relation, identifier};
use pghorizon_sim::model::{ReplicaIdentity, Table};

/// Each node inserts keys from a range of its own, so that two-way inserts do not collide.
const KEYS_PER_NODE: u64 = 1 << 44;
/// The key, the counter and each indexed column.
const COLUMN_BYTES: f64 = 8.0;
const SCATTERED: &str = "(random() * 1e15)::bigint";

fn padding(table: &Table) -> String {
    format!("repeat('x', {})", (table.row_bytes - COLUMN_BYTES * f64::from(2 + table.indexes)).max(0.0).round())
}

/// The sequences that say which key is inserted next, and which is deleted next.
fn sequences(set: usize, table: usize, ordinal: &str) -> [String; 2] {
    ["in", "out"].map(|end| format!("pghorizon_{end}_{set}_{table}_{ordinal}"))
}

pub(crate) fn create(layout: &Layout, set: usize, node: usize, with_rows: bool) -> String {
    let mut sql = String::new();
    for like in layout.relations[set].chunk_by(|a, b| a.table == b.table) {
        for (ordinal, relation) in (1..).zip(like) {
            let table = &layout.model.table_sets[set].tables[relation.table];
            let (name, key, padding) = (relation.sql(), identifier(&relation.key), padding(table));
            let is_unindexed = table.replica_identity == ReplicaIdentity::FullUnindexed
                && layout.model.subscriptions.iter().any(|it| it.to == node && it.table_sets.contains(&set));
            let constraint = if is_unindexed { "NOT NULL" } else { "PRIMARY KEY" };
            let indexed: String =
                (1..=table.indexes).map(|it| format!(", indexed_{it} bigint DEFAULT {SCATTERED}")).collect();
            sql += &format!(
                "CREATE TABLE {name} ({key} bigint {constraint}, counter bigint DEFAULT 0{indexed}, padding text DEFAULT \
                 {padding}) WITH (fillfactor = {});\n",
                table.fillfactor
            );
            sql += &format!("ALTER TABLE {name} ALTER padding SET STORAGE EXTERNAL;\n");
            if table.replica_identity != ReplicaIdentity::Key {
                sql += &format!("ALTER TABLE {name} REPLICA IDENTITY FULL;\n");
            }
            if with_rows {
                sql +=
                    &format!("INSERT INTO {name} SELECT generate_series(1, {});\nVACUUM ANALYZE {name};\n", table.rows);
            }
            sql.extend((1..=table.indexes).map(|it| format!("CREATE INDEX ON {name} (indexed_{it});\n")));
            // A table with inserts is a queue, which loses its oldest new rows. Any other loses its last rows.
            let first = table.rows as u64 + 1 + node as u64 * KEYS_PER_NODE;
            let out = if table.inserts > 0.0 {
                format!("START {first}")
            } else {
                format!("INCREMENT -1 MAXVALUE {0} START {0}", table.rows)
            };
            let [inserted, deleted] = sequences(set, relation.table, &ordinal.to_string());
            sql += &format!("CREATE SEQUENCE {inserted} START {first};\nCREATE SEQUENCE {deleted} {out};\n");
        }
    }
    sql
}

pub(crate) fn script(layout: &Layout, set: usize, only_reads: bool) -> String {
    let mut script = "BEGIN;\n".to_owned();
    for like in layout.relations[set].chunk_by(|a, b| a.table == b.table) {
        let (first, table) = (&like[0], &layout.model.table_sets[set].tables[like[0].table]);
        // pgbench puts a variable's value anywhere in the text, a quoted name included.
        let name = match first.name.strip_suffix('1').filter(|_| like.len() > 1) {
            Some(stem) => {
                Relation { name: format!("{stem}:ordinal"), schema: first.schema.clone(), key: String::new(), table: 0 }
                    .sql()
            }
            None => first.sql(),
        };
        let (key, hot) = (identifier(&first.key), table.hot_rows.unwrap_or(table.rows).max(1.0));
        let [inserted, deleted] = sequences(set, first.table, ":ordinal");
        let chosen = format!("{key} BETWEEN :first AND :first + :rows - 1");
        let indexed_updates = if table.indexes > 0 { table.indexed_updates } else { 0.0 };
        let statements = [
            (table.reads, format!("SELECT sum(counter) FROM {name} WHERE {chosen}")),
            (table.inserts, format!("INSERT INTO {name} SELECT nextval('{inserted}') FROM generate_series(1, :rows)")),
            (table.updates - indexed_updates, format!("UPDATE {name} SET counter = counter + 1 WHERE {chosen}")),
            (indexed_updates, format!("UPDATE {name} SET indexed_1 = {SCATTERED} WHERE {chosen}")),
            (
                table.deletes,
                format!(
                    "DELETE FROM {name} WHERE {key} = ANY (ARRAY(SELECT nextval('{deleted}') FROM generate_series(1, \
                     :rows)))"
                ),
            ),
        ];
        script += &format!("\\set ordinal random(1, {})\n", like.len());
        for (rows, statement) in
            statements.iter().take(if only_reads { 1 } else { statements.len() }).filter(|(rows, _)| *rows > 0.0)
        {
            // Rounds up as often as the fraction says.
            script += &format!("\\set rows ({} + random(0, 999999)) / 1000000\n", (rows * 1e6).round());
            script +=
                &format!("\\set first random(1, greatest(1, {hot} - :rows + 1))\n\\if :rows\n{statement};\n\\endif\n");
        }
    }
    script + "END;\n"
}
