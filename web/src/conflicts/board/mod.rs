//! Both servers of a history, what is in flight between them, and what the last step did.

mod lanes;
mod versions;

use pghorizon_rows::{Action, Node, Row, Session, Step, World};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::form::RowForm;
use super::happened;
use crate::browser::document;
use crate::ui::{Button, Shared, Tone, use_listener};

/// Long enough for an idle worker to begin a round.
const WAIT: Action = Action::Sleep { ms: 10_000 };

#[derive(Properties, PartialEq)]
pub struct Props {
    pub world: Shared<World>,
    pub onstep: Callback<Step>,
    /// A heading, where there are two boards.
    #[prop_or_default]
    pub label: &'static str,
    /// The only steps to offer, as `NODE.OP`.
    #[prop_or_default]
    pub only: Option<Vec<String>>,
    /// Shows the publisher alone, as a plain server.
    #[prop_or_default]
    pub alone: bool,
}

#[component]
pub fn Board(props: &Props) -> Html {
    let editing = use_state(|| None::<(Node, Option<Row>)>);
    let edit = use_callback(editing.setter(), |edit, editing| editing.set(edit));
    // A step may take away the button that made it, and the keyboard must not lose its place with that.
    let (section, has_focus) = (use_node_ref(), use_mut_ref(|| false));
    use_effect_with((props.world.clone(), editing.is_some()), {
        let (section, has_focus) = (section.clone(), has_focus.clone());
        move |_| {
            let is_lost = document().active_element().is_none_or(|element| element.tag_name() == "BODY");
            section.cast::<HtmlElement>().filter(|_| is_lost && *has_focus.borrow()).map(|section| section.focus());
        }
    });
    let board = section.clone();
    use_listener(
        "keydown",
        Callback::from(move |event: Event| {
            has_focus.replace(board.get().is_some_and(|board| board.contains(event.target_dyn_into().as_ref())));
        }),
    );
    // The difference is the point of two boards, so there it comes first.
    let is_compared = !props.label.is_empty();
    html! {
        <section ref={section} class="board" tabindex="-1" aria-label={if is_compared { props.label } else { "Both servers" }}>
            if is_compared { <h2>{props.label}</h2>{happened::conflicts(&props.world)} }
            <div class={classes!("board-nodes", props.alone.then_some("alone"))}>
                {node(props, Node::Publisher, &edit)}
                if !props.alone {
                    {lanes::all(props)}
                    {node(props, Node::Subscriber, &edit)}
                }
            </div>
            if !is_compared { {happened::conflicts(&props.world)} }
            {happened::last_step(&props.world, props.alone)}
            if let Some((node, old)) = (*editing).clone() {
                <RowForm name={props.name(node)} {node} {old} world={props.world.clone()} onstep={&props.onstep} onclose={edit.reform(|()| None)} />
            }
        </section>
    }
}

/// Opens the form for a row, or for a new one.
type Edit = Callback<Option<(Node, Option<Row>)>>;

fn node(props: &Props, node: Node, edit: &Edit) -> Html {
    let server = props.world.server(node);
    let button = |label, action| props.button(label, Step::new(node, action), "small");
    html! {
        <div class={classes!("card", "board-node", tone(node))} role="group" aria-label={props.name(node)}>
            <div class="row">
                <strong class="board-name">{props.name(node)}</strong>
                <span class="spacer" />
                if props.offers(node, "insert") {
                    <Button label="Insert" look="small" onclick={edit.reform(move |()| Some((node, None)))} />
                }
                {button("VACUUM", Action::Vacuum { freeze: false })}
                {button("TRUNCATE", Action::Truncate)}
                {match server.open_transaction() {
                    None => button("Begin a long query", Action::OpenTransaction(Session::Read)),
                    Some(_) => button("End the long query", Action::CloseTransaction),
                }}
                if server.subscriptions().iter().any(|subscription| subscription.retains_dead_tuples()) {
                    {button("Wait 10 s", WAIT)}
                }
            </div>
            {versions::table(props, node, edit)}
        </div>
    }
}

impl Props {
    fn name(&self, node: Node) -> &'static str {
        if self.alone { "server" } else { node.name() }
    }

    fn offers(&self, node: Node, op: &str) -> bool {
        self.only.as_ref().is_none_or(|only| only.contains(&format!("{}.{op}", node.name())))
    }

    /// A button that takes a step, if that step is on offer.
    fn button(&self, label: &'static str, step: Step, look: &'static str) -> Html {
        if !self.offers(step.node, step.action.op()) {
            return Html::default();
        }
        html! { <Button {label} {look} once=true title={step.to_string()} onclick={self.onstep.reform(move |()| step.clone())} /> }
    }
}

pub fn tone(node: Node) -> &'static str {
    Tone::Server(node as usize).class()
}
