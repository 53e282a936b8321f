//! Against real servers. `cargo xtask test` installs them; otherwise name the folder of 18 in `PGHORIZON_PG_BIN`,
//! and that of 15 in `PGHORIZON_OLD_PG_BIN`.
#![cfg(unix)]

mod collect;
mod export;
mod incidents;
mod limits;
mod measure;
mod pair;
mod runbook;

use pghorizon_lab::Postgres;
use pghorizon_scenario::Scenario;

fn postgres() -> Postgres {
    Postgres::find(None).expect("these tests need PostgreSQL 18")
}

fn old_postgres() -> Postgres {
    let bin = std::env::var_os("PGHORIZON_OLD_PG_BIN").expect("these tests need PostgreSQL 15");
    Postgres::at(bin.as_ref()).unwrap()
}

fn scenario(text: &str) -> Scenario {
    Scenario::parse(&format!("format = 1\n{text}")).unwrap()
}
