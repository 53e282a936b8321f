//! The solver's questions and their answers.

use std::cell::RefCell;

use pghorizon_planner::{Answer, Question, Solver};
use pghorizon_playground::Part;
use pghorizon_scenario::{Section, units};
use yew::prelude::*;

use super::{open, options, problem, subscription};
use crate::instrument::{Work, use_job};
use crate::store::{Action, Store, use_store};
use crate::ui::{Button, Segments, Select, TextField, use_remembered};
use crate::why::{SPLIT_HAZARDS, link};

const QUESTIONS: [(&str, Question); 5] = [
    ("Fewest workers", Question::Workers),
    ("Smallest split", Question::Parts),
    ("Highest load", Question::Load),
    ("Longest outage", Question::Outage),
    ("Retention limit", Question::RetentionLimit { floor_tps: None }),
];

#[derive(Clone, Default, PartialEq)]
struct Asked {
    question: usize,
    /// Empty lets the solver choose.
    workload: String,
    floor_tps: Option<f64>,
}

thread_local! {
    static ASKED: RefCell<Asked> = RefCell::default();
}

#[component]
pub fn Solve() -> Html {
    let (store, (asked, set)) = (use_store(), use_remembered(&ASKED));
    let (subscriptions, workloads) =
        (store.scenario().names(Section::Subscription), store.scenario().names(Section::Workload));
    let known = |names: &[&str], name: &String| names.contains(&name.as_str()).then(|| name.clone());
    let subscription = subscriptions.get(subscription(&store)).map(|&name| name.to_owned());
    let question = match &QUESTIONS[asked.question].1 {
        Question::RetentionLimit { .. } => Question::RetentionLimit { floor_tps: asked.floor_tps },
        other => other.clone(),
    };
    let (is_limit, is_split) = (matches!(question, Question::RetentionLimit { .. }), question == Question::Parts);
    let takes_workload = is_limit || question == Question::Load;
    let workload = known(&workloads, &asked.workload);
    let solver = Solver { scenario: store.scenario().clone(), question, subscription: subscription.clone(), workload };
    let work = use_job(solver, 0.0, |solver| solver.clone().job());

    let [for_workload, for_question, for_floor] = [(); 3].map(|()| asked.clone());
    let name_workload = set.reform(move |workload| Asked { workload, ..for_workload.clone() });
    let ask = set.reform(move |question| Asked { question, workload: String::new(), ..for_question.clone() });
    let set_floor = move |text: String| {
        let floor_tps = (!text.trim().is_empty()).then(|| units::parse_count(&text)).transpose();
        set.emit(Asked { floor_tps: floor_tps.map_err(|why| why.to_string())?, ..for_floor.clone() });
        Ok(())
    };
    let usual = if is_limit { "the first on the subscriber" } else { "the first on the publisher" };
    html! {
        <section class="card stack" aria-label="Solve">
            <div class="row">
                <h2 class="spacer">{"Solve"}</h2>
                <Segments label="Question" options={QUESTIONS.map(|(label, _)| AttrValue::from(label)).to_vec()}
                    chosen={asked.question} onchange={ask} />
            </div>
            <div class="planner-fields" hidden={subscriptions.len() < 2 && !takes_workload}>
                if subscriptions.len() > 1 {
                    <Select label="Subscription" wide=true options={options(subscriptions)} value={subscription.unwrap_or_default()}
                        onchange={store.on(|name: String| Action::Select(Some(Part::new(Section::Subscription, &name))))} />
                }
                if takes_workload {
                    <Select label="Workload" wide=true value={asked.workload.clone()}
                        options={[vec![("".into(), usual.into())], options(workloads)].concat()}
                        onchange={name_workload} />
                }
                if is_limit {
                    <TextField label="Floor (minimum TPS)" wide=true placeholder="80% of its TPS with retention off"
                        value={asked.floor_tps.map(|floor| floor.to_string()).unwrap_or_default()} onchange={set_floor} />
                }
            </div>
            <div class="planner-answer" role="status" aria-busy={matches!(work, Work::Busy(_)).to_string()}>
                {match &work {
                    Work::Busy(done) => html! { <label class="row muted">{"Trying every value…"}<progress value={format!("{done:.2}")} /></label> },
                    Work::Failed(why) => problem(why),
                    Work::Done(found) => answer(&store, found, is_split),
                }}
            </div>
        </section>
    }
}

fn answer(store: &Store, answer: &Answer, is_split: bool) -> Html {
    let show = answer.scenario.clone().map(|scenario| {
        let store = store.clone();
        Callback::from(move |()| open(&store, scenario.clone()))
    });
    html! {
        <>
            <div class="stack">
                <p class="planner-headline">{&answer.headline}{" "}<span class="muted">{&answer.margin_text}</span></p>
                <p class="muted small">
                    {answer.notes.join(" ")}
                    if is_split { {link(SPLIT_HAZARDS, "See what a split can break.")} }
                </p>
                if let Some(onclick) = show {
                    <div class="row">
                        <Button label="Open this run" look="primary" {onclick} />
                        <code class="muted small">{answer.changes.join("\n")}</code>
                    </div>
                }
            </div>
            <dl class="planner-spread">
                for (label, said) in ["Apply 20% slower", "As modelled", "Apply 20% faster"].into_iter().zip(&answer.spread) {
                    <div><dt>{label}</dt><dd>{said}</dd></div>
                }
            </dl>
        </>
    }
}
