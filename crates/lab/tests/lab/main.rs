//! Against real servers. `cargo xtask test` installs them; otherwise name their folder in `PGHORIZON_PG_BIN`.
#![cfg(unix)]

mod collect;
mod export;
mod measure;

use pghorizon_lab::Postgres;
use pghorizon_scenario::Scenario;

fn postgres() -> Postgres {
    Postgres::find(None).expect("these tests need PostgreSQL 18")
}

fn scenario(text: &str) -> Scenario {
    Scenario::parse(&format!("format = 1\n{text}")).unwrap()
}
