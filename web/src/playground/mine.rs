//! The dialog of the user's own scenarios, to name, reopen and delete.

use pghorizon_analysis::words::{duration, plural};
use pghorizon_scenario::quote;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::cause;
use crate::store::library::{self, Entry};
use crate::store::{Action, Document, Store, use_store};
use crate::ui::{Button, Dialog, Icon, use_listener};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub onclose: Callback<()>,
}

#[component]
pub fn Mine(props: &Props) -> Html {
    let (store, redraw) = (use_store(), use_force_update());
    let (deleted, problem) = (use_mut_ref(Vec::<Entry>::new), use_state(|| None));
    let changed = Callback::from(move |()| redraw.force_update());
    use_listener("storage", changed.reform(|_: Event| ()));
    // In the order that they had on opening, so that nothing moves under the pointer.
    let order = use_memo((), |()| Entry::all().into_iter().map(|entry| entry.saved.key).collect::<Vec<_>>());
    let mut entries = [Entry::all(), deleted.borrow().clone()].concat();
    entries.sort_by_key(|entry| order.iter().position(|key| *key == entry.saved.key));
    let line = |entry: &Entry| {
        let is_deleted = deleted.borrow().contains(entry);
        let (deleted, changed, own) = (deleted.clone(), changed.clone(), entry.clone());
        let toggle = Callback::from(move |()| {
            if is_deleted && own.store() {
                deleted.borrow_mut().retain(|other| *other != own);
            } else if !is_deleted {
                own.remove();
                deleted.borrow_mut().push(own.clone());
            }
            changed.emit(());
        });
        (is_deleted, toggle)
    };
    let rows = entries.iter().map(|entry| {
        let ((is_deleted, toggle), problem) = (line(entry), problem.setter());
        let title = entry.open().map_or("A damaged scenario".to_owned(), |it| it.scenario.title().to_owned());
        let content = match entry.open() {
            _ if is_deleted => html! { <p class="muted">{format!("“{title}” is deleted.")}</p> },
            Ok(document) => kept(&store, entry, document, Callback::from(move |why| problem.set(why))),
            Err(problems) => html! { <p class="muted">{format!("This one cannot be opened: {}", problems[0])}</p> },
        };
        let (label, icon) = if is_deleted { ("Bring back", Icon::UNDO) } else { ("Delete", Icon::TRASH) };
        html! {
            <li key={entry.saved.key.as_str()}>
                {content}
                <Button label={format!("{label} {title}")} {icon} look="quiet square" once=true onclick={toggle} />
            </li>
        }
    });
    let rows: Html = rows.collect();
    html! {
        <Dialog title="My scenarios" onclose={&props.onclose}>
            <p class="muted">{match entries.is_empty() {
                true => "There are none yet. Whatever you change is kept here, in this browser.",
                false => "Whatever you change is kept here, in this browser only. To rename one, type over its name.",
            }}</p>
            if let Some(problem) = &*problem { <p class="field-problem" role="alert">{problem}</p> }
            <ul class="mine">{rows}</ul>
        </Dialog>
    }
}

/// `report` is told why a new name was refused, or that it was not.
fn kept(store: &Store, entry: &Entry, document: Document, report: Callback<Option<String>>) -> Html {
    let is_open = store.document.place.as_ref().is_some_and(|place| place.borrow().as_ref() == Some(&entry.saved));
    let document = if is_open { store.document.clone() } else { document };
    let rename = {
        let (store, document) = (store.clone(), document.clone());
        move |event: Event| {
            let name = event.target_unchecked_into::<HtmlInputElement>().value();
            let renamed = document.scenario.with("title", &quote(name.trim()));
            report.emit(renamed.as_ref().err().map(cause));
            if let Ok(scenario) = renamed {
                library::save(&Document { scenario: scenario.clone(), ..document.clone() });
                if is_open {
                    store.dispatch(Action::Edit(scenario));
                }
            }
        }
    };
    let model = document.scenario.model();
    let age_s = (js_sys::Date::now() - entry.saved.at_ms as f64) / 1000.0;
    let facts = [
        Some(if age_s < 10.0 { "changed just now".to_owned() } else { format!("changed {} ago", duration(age_s)) }),
        Some(plural((model.nodes.len() + model.standbys.len()) as f64, "server")),
        (!document.pins.is_empty()).then(|| plural(document.pins.len() as f64, "pinned run")),
        document.unfinished.as_ref().map(|_| "unfinished text".to_owned()),
        is_open.then(|| "open now".to_owned()),
    ];
    let title = document.scenario.title().to_owned();
    html! {
        <>
            <div>
                <input type="text" aria-label="Name" value={title.clone()} onchange={rename} />
                <p class="muted small">{facts.into_iter().flatten().collect::<Vec<_>>().join(" · ")}</p>
            </div>
            <form method="dialog">
                <button class="button" aria-label={format!("Open {title}")} onclick={store.on(move |_| Action::Open(document.clone()))}>{"Open"}</button>
            </form>
        </>
    }
}
