//! The Servers view: from real servers to a scenario, and back.

mod calibrate;
mod export;
mod findings;
mod import;
mod paste_box;
mod steps;
mod task;
mod upgrade;

use yew::prelude::*;

pub use self::task::work;
use crate::route::use_route;

/// Each with its place in the address, and what it is for.
const TABS: [(&str, &str, &str); 4] = [
    ("import", "Import", "Paste what your servers print. See what is wrong and what to do, then simulate it."),
    (
        "calibrate",
        "Calibrate",
        "Fit the model's constants to your own machine, and see which of them your data determines.",
    ),
    ("upgrade", "Upgrade", "Plan a move to a later version by logical replication, while writes continue."),
    ("export", "Export", "The SQL that makes your servers match the Playground's scenario, in the order to run it."),
];

#[component]
pub fn Servers() -> Html {
    let route = use_route();
    let (chosen, _, lede) = TABS.into_iter().find(|(path, ..)| *path == route.path).unwrap_or(TABS[0]);
    let tabs = TABS.map(|(path, name, _)| {
        html! { <a class="button quiet" href={format!("#servers/{path}")}
        aria-current={(path == chosen).then_some("page")}>{name}</a> }
    });
    html! {
        <div class="view">
            <div class="row servers-head">
                <h1>{"Your servers"}</h1>
                <nav class="row" aria-label="Your servers">{for tabs}</nav>
            </div>
            <p class="lede">{lede}</p>
            {match chosen {
                "calibrate" => html! { <calibrate::Calibrate /> },
                "upgrade" => html! { <upgrade::Upgrade /> },
                "export" => html! { <export::Export /> },
                _ => html! { <import::Import /> },
            }}
        </div>
    }
}

/// Lines under a heading; nothing where there are none.
fn listed(heading: &str, lines: &[String]) -> Html {
    let tone = match heading {
        "Read" => "tone-good",
        "Refused" => "tone-bad",
        "Warnings" => "tone-warn",
        _ => "tone-muted",
    };
    html! {
        if !lines.is_empty() {
            <section class={classes!("servers-list", tone)} aria-label={heading.to_owned()}>
                <h3 class="toned">{heading}</h3>
                <ul>{for lines.iter().map(|line| html! { <li>{line}</li> })}</ul>
            </section>
        }
    }
}

fn sections(sections: &[(String, Vec<String>)]) -> Html {
    sections.iter().map(|(heading, lines)| listed(heading, lines)).collect()
}

/// Shown while the worker is busy.
fn busy(doing: &'static str) -> Html {
    html! { <label class="row muted servers-busy">{doing}<progress /></label> }
}

/// What each kind of input gives.
fn kinds(kinds: &[(&'static str, &'static str)]) -> Html {
    let entries = kinds.iter().map(|&(name, what)| html! { <><dt>{name}</dt><dd>{what}</dd></> });
    html! { <dl class="servers-kinds">{for entries}</dl> }
}

fn problem(text: String) -> Html {
    html! { <p class="note tone-bad servers-problem" role="alert">{text}</p> }
}

fn code(label: String, text: &str) -> Html {
    html! { <pre class="servers-code" tabindex="0" role="region" aria-label={label}>{text}</pre> }
}

/// The options of a select, after the one that stands for none of them.
fn options<'a>(none: &'static str, names: impl IntoIterator<Item = &'a str>) -> Vec<(AttrValue, AttrValue)> {
    let named = names.into_iter().map(|name| AttrValue::from(name.to_owned())).map(|name| (name.clone(), name));
    [("".into(), none.into())].into_iter().chain(named).collect()
}
