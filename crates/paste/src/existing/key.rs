//! What a split can filter a table on. The scenario's tables and the runbook's publications both follow from it.

use pghorizon_sim::model::TableSplit;

use super::{Catalog, Table};
use crate::export::identifier;

const INTEGERS: [&str; 3] = ["int2", "int4", "int8"];
/// For each type, a built-in and immutable hash that 15 has already. `{}` is the column.
const HASHES: [(&str, &str); 14] = [
    ("int2", "hashint2({})"),
    ("int4", "hashint4({})"),
    ("int8", "hashint8({})"),
    ("uuid", "uuid_hash({})"),
    ("text", "hashtext({})"),
    ("varchar", "hashtext({})"),
    ("bpchar", "hashbpchar({})"),
    ("numeric", "hash_numeric({})"),
    ("inet", "hashinet({})"),
    ("macaddr", "hashmacaddr({})"),
    ("timestamp", "timestamp_hash({})"),
    ("timestamptz", "hashtext(encode(timestamptz_send({}), 'hex'))"),
    ("date", "hashtext(encode(date_send({}), 'hex'))"),
    ("bytea", "hashtext(encode({}, 'hex'))"),
];

/// A whole number that each row has, worked out from its replica identity alone.
#[derive(Clone, Debug, PartialEq)]
pub struct SplitKey<'a> {
    pub sql: String,
    pub columns: Vec<&'a str>,
    pub is_hash: bool,
}

/// Why a table has none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unfilterable {
    NoKey,
    NoHash,
    /// A filter on a partitioned table needs `publish_via_partition_root`.
    NotViaRoot,
    PartitionsDiffer,
}

impl Catalog {
    pub fn split_key<'a>(&'a self, table: &'a Table) -> Result<SplitKey<'a>, Unfilterable> {
        if table.partitioned && self.publications.iter().any(|it| !it.via_root && self.names(it, table)) {
            return Err(Unfilterable::NotViaRoot);
        } else if table.key.is_empty() {
            return Err(Unfilterable::NoKey);
        }
        let hash = |kind: &str| HASHES.iter().find(|(known, _)| *known == kind).map(|(_, hash)| hash);
        let mut usable: Vec<_> =
            table.key.iter().filter_map(|(column, kind)| Some((column.as_str(), kind.as_str(), hash(kind)?))).collect();
        if usable.is_empty() {
            return Err(Unfilterable::NoHash);
        }
        // The publisher holds a parent's filter to the replica identity of each partition.
        for partition in self.family(table).filter(|it| !it.identity_full) {
            usable.retain(|(column, ..)| partition.key.contains_key(*column));
        }
        let columns = usable.iter().map(|(column, ..)| *column).collect();
        match usable[..] {
            [] => Err(Unfilterable::PartitionsDiffer),
            [(column, kind, _)] if INTEGERS.contains(&kind) => {
                Ok(SplitKey { sql: identifier(column), columns, is_hash: false })
            }
            // One column of several may have few values, so all of them count.
            _ => {
                let hashes: Vec<_> =
                    usable.iter().map(|(column, _, hash)| hash.replace("{}", &identifier(column))).collect();
                let sql = if hashes.len() > 1 { format!("({})", hashes.join(" # ")) } else { hashes.concat() };
                Ok(SplitKey { sql, columns, is_hash: true })
            }
        }
    }

    pub(crate) fn split_by(&self, table: &Table) -> TableSplit {
        self.split_key(table)
            .map_or(TableSplit::Whole, |key| if key.is_hash { TableSplit::Hash } else { TableSplit::Key })
    }
}
