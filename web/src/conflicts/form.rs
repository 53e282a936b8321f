//! The dialog in which a row is inserted or updated.

use pghorizon_rows::{Action, Assignments, Node, Row, Step, Text, World, Write};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use crate::ui::{Dialog, Shared};

const LABELS: [&str; 3] = ["id (primary key)", "u (unique)", "v"];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub node: Node,
    pub name: &'static str,
    /// The row to update; `None` to insert.
    pub old: Option<Row>,
    pub world: Shared<World>,
    pub onstep: Callback<Step>,
    pub onclose: Callback<()>,
}

#[component]
pub fn RowForm(props: &Props) -> Html {
    let inputs = use_memo((), |()| [(); 3].map(|()| NodeRef::default()));
    let problem = use_state(|| None::<String>);
    use_effect_with((), {
        let (inputs, texts) = (inputs.clone(), suggestion(props));
        move |()| {
            for (input, text) in inputs.iter().filter_map(NodeRef::cast::<HtmlInputElement>).zip(texts) {
                input.set_value(&text);
                input.select();
            }
        }
    });
    let onsubmit = {
        let (inputs, problem, node, old) = (inputs.clone(), problem.setter(), props.node, props.old.clone());
        let onstep = props.onstep.clone();
        move |event: SubmitEvent| {
            let texts =
                inputs.each_ref().map(|input| input.cast().map(|it: HtmlInputElement| it.value()).unwrap_or_default());
            match write(old.as_ref(), &texts) {
                Ok(write) => onstep.emit(Step::new(node, Action::Write(write))),
                Err(cause) => {
                    // Otherwise the form would close its dialog.
                    event.prevent_default();
                    problem.set(Some(cause));
                }
            }
        }
    };
    let verb = if props.old.is_some() { "Update" } else { "Insert" };
    html! {
        <Dialog title={format!("{verb} a row on the {}", props.name)} onclose={&props.onclose}>
            <form method="dialog" class="stack" {onsubmit}>
                <div class="row-form">
                    for (label, input) in LABELS.into_iter().zip(inputs.iter()) {
                        <label>{label}<input ref={input} type="text" placeholder="NULL" maxlength="200" autocomplete="off" /></label>
                    }
                </div>
                if let Some(problem) = &*problem { <p class="field-problem" role="alert">{problem}</p> }
                <div class="row"><button type="submit" class="button primary">{"Commit"}</button></div>
            </form>
        </Dialog>
    }
}

/// Values that can be committed as they stand: the row's own, or a free key and a text that tells the write apart.
fn suggestion(props: &Props) -> [String; 3] {
    let v = format!("edit{}", props.world.last_step().map_or(1, |step| step + 2));
    let free_id = || props.world.server(props.node).rows().last().map_or(1, |row| i64::from(row.id) + 1);
    match &props.old {
        Some(old) => [old.id.to_string(), old.u.map(|u| u.to_string()).unwrap_or_default(), shown(old)],
        None => [free_id().to_string(), (10 * free_id()).to_string(), v],
    }
}

fn shown(row: &Row) -> String {
    row.v.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn write(old: Option<&Row>, [id, u, v]: &[String; 3]) -> Result<Write, String> {
    let is_null = |text: &str| text.is_empty() || text.eq_ignore_ascii_case("null");
    let integer = |name, text: &str| match text.trim() {
        text if is_null(text) => Ok(Some(None)),
        text => text.parse().map(|number| Some(Some(number))).map_err(|_| format!("{name} must be a whole number.")),
    };
    let v = Some(match old.filter(|old| shown(old) == *v) {
        Some(old) => old.v.clone(),
        None => (!is_null(v)).then(|| Text::Inline(v.as_str().into())),
    });
    let new = Assignments { id: integer("id", id)?, u: integer("u", u)?, v };
    let Some(old) = old else { return Ok(Write::Insert(new)) };
    let same = Assignments::from(old);
    let set = Assignments {
        id: new.id.filter(|_| new.id != same.id),
        u: new.u.filter(|_| new.u != same.u),
        v: new.v.clone().filter(|_| new.v != same.v),
    };
    // An update that changes nothing still makes a new version.
    Ok(Write::Update { id: old.id.into(), set: if set == Assignments::default() { new } else { set } })
}
