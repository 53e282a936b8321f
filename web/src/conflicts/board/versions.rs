//! One node's table. Versions are listed in the order in which they died, so the horizon is a line across it.

use pghorizon_rows::{Action, Holder, Node, Origin, Session, Stamp, Step, Version, Write};
use yew::prelude::*;

use super::{Edit, Props};
use crate::ui::Button;

/// More would be of no use to a reader, and slow.
const MOST_SHOWN: usize = 60;

const COLUMNS: [(&str, &str); 7] = [
    ("id", "The primary key"),
    ("u", "A unique column"),
    ("v", "A text column"),
    ("xmin", "The transaction that wrote this version"),
    ("xmax", "The transaction that deleted or replaced it"),
    ("last change", "Where that transaction came from, and when it committed"),
    ("state", "Whether a new query sees this version"),
];

pub fn table(props: &Props, node: Node, edit: &Edit) -> Html {
    let server = props.world.server(node);
    let (horizon, holder) = server.horizon();
    let mut versions: Vec<_> = server.versions().iter().collect();
    versions.sort_by_key(|version| (!version.aborted, version.xmax.map_or(u32::MAX, |xmax| xmax.xid), version.row.id));
    let hidden = versions.len().saturating_sub(MOST_SHOWN);
    let shown = &versions[hidden..];
    let (removable, kept) = shown.split_at(shown.partition_point(|version| version.is_removable(horizon)));
    let held_by = match holder {
        None => "",
        Some(Holder::ConflictSlot) => ", held by retention",
        Some(Holder::OpenTransaction(Session::Read)) => ", held by a long query",
        Some(Holder::OpenTransaction(Session::Write)) => ", held by an open transaction",
    };
    let line = |version: &&Version| line(props, node, edit, version, version.is_removable(horizon));
    html! {
        <div class="scroll" tabindex="0" role="group" aria-label={format!("Row versions on the {}", props.name(node))}>
            <table class="table versions">
                <thead><tr>for (name, title) in COLUMNS { <th scope="col" {title}>{name}</th> }</tr></thead>
                <tbody>
                    {for removable.iter().map(line)}
                    <tr class={classes!("horizon", holder.map(|_| "held"))}>
                        <td colspan="7"><span>{format!("xmin horizon {horizon}{held_by}")}</span></td>
                    </tr>
                    {for kept.iter().map(line)}
                </tbody>
            </table>
            if hidden > 0 { <p class="muted small">{format!("{hidden} more versions are not shown.")}</p> }
            if versions.is_empty() { <p class="muted small">{"The table is empty."}</p> }
        </div>
    }
}

fn line(props: &Props, node: Node, edit: &Edit, version: &Version, is_removable: bool) -> Html {
    let (row, last) = (&version.row, version.xmax.unwrap_or(version.xmin));
    let cells = [
        row.id.to_string(),
        row.u.map_or("NULL".into(), |u| u.to_string()),
        row.v.as_ref().map_or("NULL".into(), |v| v.to_string()),
        version.xmin.xid.to_string(),
        version.xmax.map_or(String::new(), |xmax| xmax.xid.to_string()),
        if version.aborted { "rolled back".into() } else { author(props, node, last) },
    ];
    let (state, tone) = match (version.is_live(), is_removable) {
        (true, _) => ("live", "tone-good"),
        (false, true) => ("removable", "tone-muted"),
        (false, false) => ("dead, kept", "tone-warn"),
    };
    let is_new = last.step.is_some() && last.step == props.world.last_step();
    let old = row.clone();
    html! {
        <tr class={classes!((!version.is_live()).then_some("dead"), is_new.then_some("new"))}>
            for (column, cell) in cells.into_iter().enumerate() { <td title={(column == 2).then(|| cell.clone())}>{&cell}</td> }
            <td>
                <span class={classes!("badge", tone)}>{state}</span>
                if version.is_live() {
                    if props.offers(node, "update") {
                        <Button label="Update" look="small" title={format!("UPDATE t SET ... WHERE id = {}", row.id)}
                            onclick={edit.reform(move |()| Some((node, Some(old.clone()))))} />
                    }
                    {props.button("Delete", Step::new(node, Action::Write(Write::Delete { id: row.id.into() })), "small")}
                }
            </td>
        </tr>
    }
}

fn author(props: &Props, node: Node, stamp: Stamp) -> String {
    let settings = props.world.settings();
    if !settings.track_commit_timestamp {
        return "not recorded".into();
    }
    let origin = match stamp.origin {
        Origin::Local => "local",
        Origin::Subscription(part) if settings.split > 1 => props.world.server(node).subscriptions()[part].name(),
        Origin::Subscription(_) => "remote",
        Origin::InitialCopy => "copy",
    };
    format!("{origin}, {:.3} s", stamp.at_s)
}
