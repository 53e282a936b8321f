//! Row versions and conflicts, one transaction at a time.
//!
//! A [`History`] is a list of steps on two servers that replicate one table,
//! `t (id int PRIMARY KEY, u int UNIQUE, v text)`. A [`World`] plays it by PostgreSQL 19's rules.
//!
//! ```
//! let history = pghorizon_rows::History::parse(r#"{
//!     "initial_rows": [{"id": 1, "v": "a"}],
//!     "steps": [{"op": "delete", "node": "subscriber", "id": 1},
//!               {"op": "update", "node": "publisher", "id": 1, "set": {"v": "b"}}]}"#)?;
//! assert_eq!(history.play()?.observed()["conflict_types"][0], "update_missing");
//! # Ok::<(), pghorizon_scenario::Problem>(())
//! ```

#![warn(unreachable_pub)]

mod apply;
mod conflict;
pub mod demos;
pub mod fields;
mod history;
pub mod limits;
mod names;
mod observed;
mod play;
mod read;
mod rounds;
mod row;
mod server;
mod sql;
mod steps;
mod subscription;
mod table;
mod wal;
mod world;
mod write;

pub use conflict::{Conflict, ConflictType};
pub use history::{
    Action, Delivery, FORMAT, History, InitialLoad, Node, OriginFilter, Pause, Session, Settings, SplitInto, Step,
    Topology, Write,
};
pub use pghorizon_scenario::Problem;
pub use row::{Assignments, Row, Text};
pub use server::{Holder, Server};
pub use subscription::{InFlight, Outcome, Subscription};
pub use table::{Origin, Stamp, Version, Xid};
pub use wal::Change;
pub use world::{Entry, Event, World};
