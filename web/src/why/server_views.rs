//! What the servers themselves would show at the playhead.

use pghorizon_analysis::{LogLine, Report, View, server_log};
use yew::prelude::*;

use crate::store::{use_playhead_s, use_store};
use crate::ui::{Button, Icon, Segments, Tone, copy};

const TABS: [&str; 3] = ["pg_replication_slots", "pg_stat_subscription", "Server log"];
const MOST_LINES: usize = 200;

/// The system views and the server log.
#[component]
pub fn ServerViews() -> Html {
    let (store, t_s) = (use_store(), use_playhead_s());
    let tab = use_state(|| 0);
    let log = use_memo(store.report().filter(|_| *tab == 2).cloned(), |report| {
        report.as_ref().map_or_else(Vec::new, |report| server_log(report))
    });
    let Some(report) = store.report() else { return Html::default() };
    let choose = tab.setter();
    let nodes = || report.model().nodes.iter().enumerate().filter(|(_, node)| !node.is_consumer).map(|(node, _)| node);
    let each_node = |read: &dyn Fn(usize) -> Vec<View>| -> Vec<_> {
        nodes().flat_map(|node| read(node).into_iter().map(move |view| (node, view))).collect()
    };
    let mut others = each_node(&|node| View::others(report, node, t_s));
    others.sort_by_key(|(_, view)| view.query);
    html! {
        <section class="card stack" aria-label="On the servers">
            <div class="row">
                <h2 class="eyebrow spacer">{"On the servers"}</h2>
                <Segments label="What the servers show" options={TABS.map(AttrValue::from).to_vec()} chosen={*tab}
                    onchange={move |chosen| choose.set(chosen)} />
            </div>
            {match *tab {
                0 => table(report, &each_node(&|node| vec![View::replication_slots(report, node, t_s)])),
                1 => table(report, &each_node(&|node| vec![View::stat_subscription(report, node, t_s)])),
                _ => lines(&log[..log.partition_point(|line| line.t_s <= t_s)]),
            }}
            for views in others.chunk_by(|(_, one), (_, other)| one.query == other.query) {
                <h3 class="small"><code>{views[0].1.name}</code></h3>
                {table(report, views)}
            }
        </section>
    }
}

/// One table for all nodes, each row led by the node that would show it.
fn table(report: &Report, views: &[(usize, View)]) -> Html {
    let nodes = &report.model().nodes;
    let Some(&(_, View { name, query, columns, .. })) = views.first() else { return Html::default() };
    let rows = views.iter().flat_map(|(node, view)| view.rows.iter().map(move |row| (*node, row)));
    html! {
        <>
            <div class="scroll server-view" tabindex="0" role="region" aria-label={name}>
                <table class="table">
                    <thead><tr>
                        for column in ["(server)"].iter().chain(columns) { <th scope="col">{*column}</th> }
                    </tr></thead>
                    <tbody>
                        for (node, row) in rows.clone().take(MOST_LINES) {
                            <tr>
                                <th scope="row" class={classes!("toned", Tone::Server(node).class())}>{&nodes[node].name}</th>
                                for cell in row { <td>{cell}</td> }
                            </tr>
                        }
                    </tbody>
                </table>
            </div>
            <details class="server-query">
                <summary>{format!("{}. Run it on a real server", count(rows.count()))}</summary>
                <pre tabindex="0">{query}</pre>
                <Button label="Copy the query" icon={Icon::COPY} look="small" onclick={move |()| copy("The query", query)} />
            </details>
        </>
    }
}

fn count(rows: usize) -> String {
    let all = pghorizon_analysis::words::plural(rows as f64, "row");
    if rows > MOST_LINES { format!("The first {MOST_LINES} of {all}") } else { all }
}

fn lines(log: &[LogLine]) -> Html {
    let latest: Vec<_> = log[log.len().saturating_sub(MOST_LINES)..].iter().map(LogLine::to_string).collect();
    let text = match log.len() - latest.len() {
        _ if log.is_empty() => "Nothing has been logged so far. A server does not log lag.".into(),
        0 => latest.join("\n"),
        earlier => format!("({earlier} earlier messages)\n{}", latest.join("\n")),
    };
    html! { <div class="scroll server-log" tabindex="0" role="region" aria-label="Server log"><pre>{text}</pre></div> }
}
