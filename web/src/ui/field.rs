//! Labelled inputs. Each has its name on the left, its value on the right, and its help and problem below.

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::use_id;

#[derive(Properties, PartialEq)]
pub struct TextProps {
    pub label: AttrValue,
    pub value: AttrValue,
    /// Called on Enter or on leaving the field. It answers with what is wrong, and then the typed text stays.
    pub onchange: Callback<String, Result<(), String>>,
    #[prop_or_default]
    pub help: AttrValue,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Puts the input under the name, for long values.
    #[prop_or_default]
    pub wide: bool,
    #[prop_or_default]
    pub disabled: bool,
    /// Shown under the name and the value, as a slider is.
    #[prop_or_default]
    pub children: Html,
}

#[component]
pub fn TextField(props: &TextProps) -> Html {
    let (id, input) = (use_id(), use_node_ref());
    let problem = use_state_eq(|| None::<String>);
    // Written only when the value changes, so that rendering never takes away what is being typed.
    use_effect_with((props.value.clone(), input.clone(), problem.setter()), |(value, input, problem)| {
        if let Some(input) = input.cast::<HtmlInputElement>() {
            input.set_default_value(value);
            input.set_value(value);
        }
        problem.set(None);
    });
    let onchange = {
        let (change, problem) = (props.onchange.clone(), problem.setter());
        move |event: Event| problem.set(change.emit(event.target_unchecked_into::<HtmlInputElement>().value()).err())
    };
    html! {
        <div class={classes!("field", props.wide.then_some("wide"))}>
            {name(&id, &props.label)}
            <input ref={input} id={&id} type="text" autocomplete="off" autocapitalize="off" spellcheck="false"
                placeholder={&props.placeholder} aria-describedby={notes_id(&id)}
                aria-invalid={problem.is_some().to_string()} disabled={props.disabled} {onchange} />
            {props.children.clone()}
            {notes(&id, &props.help, problem.as_deref())}
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct SliderProps {
    pub label: AttrValue,
    /// The values that it stops at, in rising order.
    pub stops: Vec<f64>,
    /// It rests at the nearest stop.
    pub value: f64,
    /// The value as a screen reader should say it.
    pub text: AttrValue,
    pub oninput: Callback<f64>,
    #[prop_or_default]
    pub disabled: bool,
}

/// A bare slider, to go inside a [`TextField`] that shows the exact value.
#[component]
pub fn Slider(props: &SliderProps) -> Html {
    let distance = |index: &usize| (props.stops[*index] - props.value).abs();
    let nearest = (0..props.stops.len()).min_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(0);
    let (stops, moved) = (props.stops.clone(), props.oninput.clone());
    let oninput = move |event: InputEvent| {
        let index = event.target_unchecked_into::<HtmlInputElement>().value_as_number() as usize;
        stops.get(index).inspect(|&&stop| moved.emit(stop));
    };
    let input = use_node_ref();
    // After the attributes, or the browser would clamp the value to the range that it had before.
    use_effect({
        let input = input.clone();
        move || drop(input.cast::<HtmlInputElement>().inspect(|input| input.set_value_as_number(nearest as f64)))
    });
    html! {
        <input ref={input} type="range" min="0" max={props.stops.len().saturating_sub(1).to_string()}
            aria-label={&props.label} aria-valuetext={&props.text} disabled={props.disabled} {oninput} />
    }
}

#[derive(Properties, PartialEq)]
pub struct SwitchProps {
    pub label: AttrValue,
    pub on: bool,
    pub onchange: Callback<bool>,
    #[prop_or_default]
    pub help: AttrValue,
    #[prop_or_default]
    pub disabled: bool,
}

#[component]
pub fn Switch(props: &SwitchProps) -> Html {
    let (id, on) = (use_id(), props.on);
    let onchange = props.onchange.reform(move |event: Event| {
        // It moves when its owner says so, which a refused change never does.
        event.target_unchecked_into::<HtmlInputElement>().set_checked(on);
        !on
    });
    html! {
        <div class="field">
            {name(&id, &props.label)}
            <input id={&id} type="checkbox" role="switch" checked={on} disabled={props.disabled} aria-describedby={notes_id(&id)} {onchange} />
            {notes(&id, &props.help, None)}
        </div>
    }
}

#[derive(Properties, PartialEq)]
pub struct SelectProps {
    pub label: AttrValue,
    /// Each value, with what is shown for it.
    pub options: Vec<(AttrValue, AttrValue)>,
    pub value: AttrValue,
    pub onchange: Callback<String>,
    #[prop_or_default]
    pub help: AttrValue,
    #[prop_or_default]
    pub wide: bool,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let (id, select) = (use_id(), use_node_ref());
    // The `selected` attribute is ignored once the user has chosen.
    use_effect({
        let (select, value) = (select.clone(), props.value.clone());
        move || drop(select.cast::<HtmlSelectElement>().inspect(|select| select.set_value(&value)))
    });
    let onchange = props.onchange.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <div class={classes!("field", props.wide.then_some("wide"))}>
            {name(&id, &props.label)}
            <select ref={select} id={&id} aria-describedby={notes_id(&id)} {onchange}>
                for (value, text) in &props.options { <option {value}>{text}</option> }
            </select>
            {notes(&id, &props.help, None)}
        </div>
    }
}

fn name(id: &AttrValue, label: &AttrValue) -> Html {
    html! { <label class="field-name" for={id}>{label}</label> }
}

fn notes_id(id: &str) -> String {
    format!("{id}-notes")
}

fn notes(id: &str, help: &AttrValue, problem: Option<&str>) -> Html {
    html! {
        <div id={notes_id(id)}>
            if let Some(problem) = problem { <p class="field-problem" role="alert">{problem}</p> }
            if !help.is_empty() { <p class="field-help">{help}</p> }
        </div>
    }
}
