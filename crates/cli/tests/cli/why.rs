use crate::support::pghorizon;

#[test]
fn a_remedy_s_settings_give_its_figure() {
    let text = pghorizon(&["why", "collapse"]).ok();
    assert!(text.starts_with("Collapsed at 10 min.") && text.contains("\nHorizon "), "{text}");
    let remedy = text.split("Try: ").find(|remedy| remedy.starts_with("Split into")).unwrap();
    let set = remedy.lines().find_map(|line| line.trim().strip_prefix("Edit")).unwrap().trim();
    let promised = remedy.split(" TPS to ").nth(1).unwrap().split(' ').next().unwrap();
    let run = pghorizon(&["run", "collapse", "--set", set]).ok();
    let local = run.lines().find(|line| line.starts_with("workload.local")).unwrap();
    assert!(local.contains(&format!("mean {promised} TPS")), "{remedy}\n{local}");
}

#[test]
fn the_servers_are_shown_as_at_the_moment_asked_for() {
    let at = |time| pghorizon(&["why", "limit-60s", "--at", time, "--servers"]).ok();
    let (early, late) = (at("30s"), at("10min"));
    assert!(early.contains("pg_replication_slots on sub") && early.contains("Nothing has been logged."), "{early}");
    assert!(late.contains("has stopped retaining") && late.contains("FROM pg_stat_subscription"), "{late}");
}

#[test]
fn a_moment_outside_the_run_is_refused() {
    assert!(pghorizon(&["why", "collapse", "--at", "1h"]).refused().contains("the run ends at 10 min"));
    assert!(pghorizon(&["why", "collapse", "--at", "soon"]).refused().contains("--at"));
}
