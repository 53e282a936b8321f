//! The fields of a `[machine]` table: its base, and each of the model's constants.

use pghorizon_sim::{Constant, Machine};

use super::row::{number, profile};
use super::{Field, Key, Text, keys};
use crate::units::Dimension::Count;

keys! {
    fn own_fields() -> Field;
    BASE: Text = "base" => profile("The built-in machine profile that supplies the constants not set here.");
}

pub(crate) fn key(constant: &Constant) -> Key<Option<f64>> {
    Key::new(constant.name)
}

pub(super) fn fields() -> Vec<Field> {
    let constants = Machine::CONSTANTS.iter().map(|constant| {
        // Work that took no time at all would make a rate infinite.
        let min = match constant.name {
            "cores" | "wal_size_pct" => 1.0,
            "statement_us" | "apply_row_us" | "decode_byte_ns" | "bulk_row_us" | "dispatch_row_us" => 0.001,
            "decode_row_us" | "apply_insert_pct" | "copy_row_us" | "cache_usable_pct" => 0.001,
            _ => 0.0,
        };
        *number(Count, constant.unit, min, 1e6, constant.meaning).named(key(constant))
    });
    own_fields().into_iter().chain(constants).collect()
}
