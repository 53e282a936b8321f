//! Runs a scenario on throwaway PostgreSQL servers, and records what they do.
//!
//! The servers live in a private temporary folder and listen only on Unix sockets in it. No program that is started
//! sees the caller's `PG*` variables, so none can reach another server. Every process and the folder belong to a value
//! that ends them when dropped, and a signal only makes waits fail.
#![cfg(unix)]
#![warn(unreachable_pub)]

mod actions;
mod load;
mod obstacles;
mod postgres;
mod probes;
mod process;
mod rig;
mod series;
mod server;
mod tables;
mod track;

use std::time::Duration;

use anyhow::Result;
use pghorizon_paste::Recording;
use pghorizon_paste::export::Layout;
use pghorizon_scenario::Scenario;

pub use self::obstacles::{Obstacles, obstacles};
pub use self::postgres::Postgres;
pub use self::process::{Interrupted, catch_signals};
pub use self::server::{Server, Session, Workspace};

/// Views are sampled this many times in an interval, and no more often than this.
const SAMPLES_PER_INTERVAL: f64 = 4.0;
const LEAST_SAMPLE_S: f64 = 0.1;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub interval_s: f64,
    pub fsync: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Progress {
    StartingServers,
    LoadingTables,
    Running { t_s: f64 },
}

/// Takes as long as the scenario does. Whatever [`obstacles`] lists must be dealt with first.
pub fn measure(
    scenario: &Scenario,
    postgres: &Postgres,
    options: Options,
    mut tell: impl FnMut(Progress),
) -> Result<Recording> {
    let layout = Layout::new(scenario);
    let workspace = Workspace::new(postgres)?;
    let mut rig = rig::Rig::build(&workspace, &layout, options.fsync, &mut tell)?;
    let mut probes = probes::Probes::new(&layout);
    let mut timeline = actions::Timeline::start(&mut rig)?;
    let (duration_s, step_s) =
        (layout.model.duration_s, (options.interval_s / SAMPLES_PER_INTERVAL).max(LEAST_SAMPLE_S));
    loop {
        let t_s = rig.now_s();
        timeline.advance(&mut rig)?;
        probes.sample(&mut rig)?;
        if t_s >= duration_s {
            break;
        }
        tell(Progress::Running { t_s });
        let next_s = (t_s + step_s).min(timeline.next_s()).min(duration_s);
        process::sleep(Duration::from_secs_f64((next_s - rig.now_s()).max(0.0)))?;
    }
    let transactions = timeline.finish(&rig)?;
    let (series, events) = series::derive(&layout, &probes, &transactions, options.interval_s);
    Ok(Recording {
        format: Recording::FORMAT,
        postgres: postgres.banner.clone(),
        cores: cores(),
        scenario: scenario.text().to_owned(),
        interval_s: options.interval_s,
        events,
        series,
    })
}

fn cores() -> u32 {
    std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32)
}
