//! An upgrade by logical replication, from four answers or from a paste.

use std::cell::RefCell;

use pghorizon_paste::Upgrade as Answers;
use pghorizon_runbook::Estimate;
use pghorizon_scenario::Scenario;
use yew::prelude::*;

use super::paste_box::{PasteBox, Pasted};
use super::task::{Estimated, Task, use_answer};
use super::{busy, kinds, problem};
use crate::route;
use crate::store::{Action, Document, Store, use_store};
use crate::ui::{Button, Segments, Select, Switch, TextField, use_remembered};

const EXAMPLE: [(&str, &str); 1] = [("old.txt", include_str!("../../../docs/planning/old.txt"))];
const GIVES: [(&str, &str); 3] = [
    ("Times", "How long the copy takes, with indexes built before it or after, and when the new server has caught up."),
    ("WAL", "The most that the old server keeps meanwhile, and a limit that protects its disk."),
    ("A runbook", "The schema, the copy, the verification, sequences, the cut-over and the steps to go back."),
];

#[derive(Clone, PartialEq)]
struct Form {
    answers: Answers,
    pasted: Pasted,
    uses_paste: bool,
}

thread_local! {
    static FORM: RefCell<Form> = RefCell::new(Form {
        answers: Answers { from: "15".into(), to: "18".into(), ..Answers::default() },
        pasted: Pasted::default(),
        uses_paste: false,
    });
}

impl Form {
    /// What is on show, or nothing while a needed answer is missing.
    fn asked(&self) -> (Option<Answers>, Pasted) {
        let Answers { to, size, wal_per_hour, disk_free, copy_per_hour, .. } = self.answers.clone();
        let is_given = |text: &String| !text.trim().is_empty();
        if self.uses_paste {
            let builds_indexes_after = self.answers.builds_indexes_after;
            let is_whole = is_given(&disk_free) && !self.pasted.sources().is_empty();
            let answers = Answers { to, disk_free, copy_per_hour, builds_indexes_after, ..Answers::default() };
            (is_whole.then_some(answers), self.pasted.clone())
        } else {
            ([size, wal_per_hour, disk_free].iter().all(is_given).then(|| self.answers.clone()), Pasted::default())
        }
    }
}

#[component]
pub fn Upgrade() -> Html {
    let (store, (form, keep)) = (use_store(), use_remembered(&FORM));
    let (answers, pasted) = form.asked();
    let (answer, is_busy) = use_answer::<Estimated>(Task::Upgrade(answers), &pasted, store.scenario());
    let text = |label: &'static str,
                placeholder: &'static str,
                help: &'static str,
                own: fn(&mut Answers) -> &mut String| {
        let set = edit(&form, &keep, move |form, text| *own(&mut form.answers) = text);
        let onchange = move |text| {
            set.emit(text);
            Ok(())
        };
        html! { <TextField {label} {placeholder} {help} value={own(&mut form.answers.clone()).clone()} {onchange} /> }
    };
    let version = |label: &'static str, first: u32, own: fn(&mut Answers) -> &mut String| {
        let options: Vec<_> =
            (first..first + 5).map(|it| AttrValue::from(it.to_string())).map(|it| (it.clone(), it)).collect();
        let onchange = edit(&form, &keep, move |form, text| *own(&mut form.answers) = text);
        html! { <Select {label} {options} value={own(&mut form.answers.clone()).clone()} {onchange} /> }
    };
    let example = edit(&form, &keep, |form, ()| {
        [form.answers.size, form.answers.wal_per_hour, form.answers.disk_free] =
            ["2TB", "40GB", "1TB"].map(String::from);
    });
    let result = match answer.as_deref() {
        Some(Ok(estimated)) => report(&store, estimated, is_busy),
        Some(Err(why)) => problem(format!("No estimate: {why}.")),
        None if is_busy => Html::default(),
        None => html! {
            <>
                <h2>{"What you will get"}</h2>
                {kinds(&GIVES)}
                <p class="muted">{if form.uses_paste {
                    "It needs two samples of the collecting query, which is under Import, and the free disk space."
                } else {
                    "It needs the size, the WAL per hour and the free disk space."
                }}</p>
            </>
        },
    };
    html! {
        <div class="servers-sides">
            <div class="card stack">
                <div class="row">
                    <Segments label="Start from" options={vec!["Typed values".into(), "Pasted output".into()]}
                        chosen={usize::from(form.uses_paste)} onchange={edit(&form, &keep, |form, index| form.uses_paste = index == 1)} />
                    if !form.uses_paste && form.answers.size.is_empty() { <Button label="Try an example" onclick={example} /> }
                </div>
                <div class="stack" hidden={!form.uses_paste}>
                    <PasteBox label="Paste from the old server" placeholder="Two samples of the collecting query"
                        pasted={form.pasted.clone()} example={Pasted::of_files(&EXAMPLE)}
                        onchange={edit(&form, &keep, |form, pasted| form.pasted = pasted)} />
                </div>
                if !form.uses_paste { {version("Old version", 14, |it| &mut it.from)} }
                {version("New version", 15, |it| &mut it.to)}
                if !form.uses_paste {
                    {text("Size", "such as 2TB", "Of all tables, without their indexes.", |it| &mut it.size)}
                    {text("WAL per hour", "such as 40GB", "", |it| &mut it.wal_per_hour)}
                }
                {text("Free disk", "such as 1TB", "On the old server, where its WAL is.", |it| &mut it.disk_free)}
                <h2 class="eyebrow servers-optional">{"If you know"}</h2>
                if !form.uses_paste {
                    {text("Largest table", "a quarter", "One worker copies it alone.", |it| &mut it.largest_table)}
                }
                {text("Copied per hour", "unknown", "The rate of a trial copy of one table.", |it| &mut it.copy_per_hour)}
                <Switch label="Build indexes after the copy" help="For the Playground and the runbook." on={form.answers.builds_indexes_after}
                    onchange={edit(&form, &keep, |form, on| form.answers.builds_indexes_after = on)} />
            </div>
            <div class="card stack" aria-busy={is_busy.to_string()}>
                if is_busy { {busy("Simulating…")} }
                {result}
            </div>
        </div>
    }
}

fn edit<T: 'static>(form: &Form, keep: &Callback<Form>, change: impl Fn(&mut Form, T) + 'static) -> Callback<T> {
    let form = form.clone();
    keep.reform(move |value| {
        let mut form = form.clone();
        change(&mut form, value);
        form
    })
}

fn report(store: &Store, estimated: &Estimated, is_busy: bool) -> Html {
    let open = |view: &'static str| {
        let (store, text) = (store.clone(), estimated.scenario.clone());
        move |()| {
            Scenario::parse(&text).into_iter().for_each(|it| store.dispatch(Action::Open(Document::new(it).owned())));
            route::go(view);
        }
    };
    html! {
        <>
            <h2>{&estimated.title}</h2>
            <p role="status">{&estimated.conclusion}</p>
            <table class="table">
                <thead><tr><td />for column in Estimate::COLUMNS { <th>{column}</th> }</tr></thead>
                <tbody>
                    for [label, before, after] in &estimated.rows {
                        <tr><th scope="row">{label}</th><td>{before}</td><td>{after}</td></tr>
                    }
                </tbody>
            </table>
            <p class="muted small">{&estimated.tables}{" "}{Estimate::METHOD}</p>
            <div class="row">
                <Button label="Open in the Playground" look="primary" disabled={is_busy} onclick={open("#playground")} />
                <Button label="Write the runbook" disabled={is_busy} onclick={open("#servers/export")} />
            </div>
        </>
    }
}
