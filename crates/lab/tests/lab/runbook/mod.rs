//! Runbooks, followed as an operator would: step by step, on real servers under load.

mod changes;
mod live;
mod stops;
mod upgrade;

use std::io::Write;
use std::process::Stdio;

use pghorizon_analysis::{Progress, finish};
use pghorizon_lab::Server;
use pghorizon_paste::export::{Plan, Step};
use pghorizon_scenario::Scenario;

const TABLES: &str = include_str!("tables.sql");
const LOAD: &str = include_str!("load.sql");

fn plan(scenario: &Scenario, connections: &[(&str, String)]) -> Plan {
    let connections = connections.iter().map(|(node, text)| ((*node).to_owned(), text.clone())).collect();
    finish(pghorizon_runbook::plan(scenario, &connections, Progress::default())).unwrap()
}

/// What psql printed, as an error if it failed. It is `client`'s psql, with that folder alone on PATH.
fn run_with(client: &Server, server: &Server, step: &Step, patience: &str) -> Result<String, String> {
    let mut psql = client.client("psql");
    let bin = std::path::Path::new(psql.get_program()).parent().unwrap().to_owned();
    psql.env("PATH", bin).env("PGOPTIONS", format!("-c pghorizon.patience={patience}"));
    psql.args(["-X", "-f", "-", &server.connection()])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    let mut child = psql.spawn().unwrap();
    // It does not read on after an error.
    _ = child.stdin.take().unwrap().write_all(step.sql.as_bytes());
    let output = child.wait_with_output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

fn sql(server: &Server, statements: &str) -> Vec<String> {
    server.session().unwrap().run(statements).unwrap()
}

/// The count and a hash of the rows of each of some queries.
fn digests<'a>(server: &Server, queries: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let digest = |query| format!("SELECT count(*), md5(string_agg(t::text, ',' ORDER BY t::text)) FROM ({query}) t;\n");
    sql(server, &queries.into_iter().map(digest).collect::<String>())
}

/// The errors and conflicts in a server's log, apart from those of a worker that overtook the one before it.
fn errors(server: &Server) -> Vec<String> {
    let is_error = |line: &&str| line.contains("ERROR") || line.contains("conflict");
    server.log().lines().filter(is_error).filter(|line| !has_started_too_soon(line)).map(str::to_owned).collect()
}

/// `logicalrep_worker_onexit` wakes the launcher before the origin is released, and does not wait for the walsender to
/// release the slot. On a busy machine the next worker may find either taken. It has applied nothing, and tries again.
fn has_started_too_soon(line: &str) -> bool {
    (line.contains("replication origin with ID") && line.contains("is already active for PID"))
        || (line.contains("replication slot") && line.contains("is active for PID"))
}
