//! The input for one path, whatever kind of value it takes.

use pghorizon_playground::from_clock_time;
use pghorizon_scenario::units::Dimension;
use pghorizon_scenario::{Field, Kind, Liveness, Section, Value, path, quote};
use yew::prelude::*;

use super::cause;
use crate::store::{Action, Store, use_store};
use crate::ui::{Button, Icon, Select, Slider, Switch, TextField};

#[derive(Properties, PartialEq)]
pub struct ControlProps {
    pub path: String,
    /// The playhead, while changes are made there.
    #[prop_or_default]
    pub t_s: Option<f64>,
    /// In place of the last part of the path.
    #[prop_or_default]
    pub label: Option<String>,
}

/// A path in the scenario on the page, and the time at which it is read and changed.
#[derive(Clone)]
struct Target {
    store: Store,
    path: String,
    field: &'static Field,
    /// Whether the path is one of the changes that an event makes.
    in_event: bool,
    t_s: Option<f64>,
}

impl Target {
    fn value(&self) -> Value {
        let scenario = self.store.scenario();
        scenario.control_value(&self.path, self.t_s).unwrap_or(Value::None)
    }

    /// An emptied field goes back to its default.
    fn set(&self, text: &str) -> Result<(), String> {
        let (scenario, path) = (self.store.scenario(), self.path.as_str());
        let emptied = text.trim().is_empty();
        let default = self.field.default.unwrap_or("none");
        let edited = match self.t_s {
            Some(t_s) => scenario.with_all_at(t_s, &[(path, if emptied { default } else { text })]),
            None if emptied && self.in_event => scenario.with(path, default),
            None if emptied => scenario.without(path),
            None if self.field.kind == Kind::Text => scenario.with(path, &quote(text.trim())),
            None if self.field.section == Section::Event && self.field.key == "at" => {
                scenario.with(path, &from_clock_time(text))
            }
            None => scenario.adjust(path, text),
        };
        self.store.adjust(path, edited.map_err(|problems| cause(&problems, path))?);
        Ok(())
    }

    /// What an empty input stands for.
    fn placeholder(&self, is_set: bool) -> String {
        let value = if is_set { Value::None } else { self.value() };
        match self.field.default {
            Some(default) if is_set || self.field.parse(default).is_ok_and(|it| it == value) => default.to_owned(),
            Some(_) if value == Value::None => "as needed".to_owned(),
            _ if value == Value::None => "none".to_owned(),
            _ => self.field.spell(&value),
        }
    }
}

/// A field's line of help, with its default and its unit.
fn help(field: &Field) -> String {
    // pgbench's tables have defaults of their own.
    let default = field.default.filter(|default| !default.is_empty() && field.section != Section::Table);
    let default = match (field.kind, default) {
        (_, None) => String::new(),
        (Kind::Bool, Some(on)) => format!(" Default:\u{a0}{}.", if on == "true" { "on" } else { "off" }),
        (_, Some(default)) => format!(" Default:\u{a0}{default}."),
    };
    let unit = match field.quantity().map(|quantity| (quantity.dimension, quantity.base)) {
        Some((Dimension::Count, unit)) if field.section == Section::Machine => format!(" In\u{a0}{unit}."),
        Some((Dimension::Time, "s")) => " In seconds, or with a unit: 5min.".to_owned(),
        Some((Dimension::Time, unit)) => format!(" In {unit}, or with a unit: 30s."),
        Some((Dimension::Size | Dimension::HourlySize, "B")) => " In bytes, or with a unit: 20GB.".to_owned(),
        Some((Dimension::Size, unit)) => format!(" In {unit}, or with a unit: 2GB."),
        Some((Dimension::Rate, _)) => " For example, 60GB/h or 100Mbit/s.".to_owned(),
        _ => String::new(),
    };
    format!("{}{default}{unit}", field.help)
}

#[component]
pub fn Control(props: &ControlProps) -> Html {
    let store = use_store();
    let refusal = use_state_eq(|| None::<String>);
    use_effect_with((store.scenario().clone(), refusal.setter()), |(_, refusal)| refusal.set(None));
    let scenario = store.scenario();
    let Ok(field) = scenario.field(&props.path) else { return Html::default() };
    let in_event = props.path.starts_with("event.") && field.section != Section::Event;
    let t_s = props.t_s.filter(|_| field.liveness != Liveness::Fixed);
    let target = Target { store: store.clone(), path: props.path.clone(), field, in_event, t_s };
    let last_key = || path::split(&props.path).ok().and_then(|mut keys| keys.pop());
    let label = AttrValue::from(props.label.clone().or_else(last_key).unwrap_or_default());
    let is_set = scenario.is_set(&props.path);

    // Inputs that hold no typed text leave it to this component to show a refusal.
    let choose = {
        let (target, refusal) = (target.clone(), refusal.setter());
        Callback::from(move |text: String| refusal.set(target.set(&text).err()))
    };
    let input = input(&target, label.clone(), is_set, choose);
    let reset = (is_set && t_s.is_none() && (in_event || !field.required)).then(|| {
        let (store, path, refusal) = (store.clone(), props.path.clone(), refusal.setter());
        let onclick = move |()| match store.scenario().without(&path) {
            Ok(scenario) => store.dispatch(Action::Edit(scenario)),
            Err(problems) => refusal.set(Some(cause(&problems, &path))),
        };
        let (verb, icon) = if in_event { ("Remove", Icon::CLOSE) } else { ("Reset", Icon::UNDO) };
        html! { <Button label={format!("{verb} {label}")} {icon} look="quiet small square" {onclick} /> }
    });
    let notes = scenario.notes().iter().filter(|note| note.path == props.path);
    html! {
        <div class="control" data-path={props.path.clone()}>
            {input}
            {reset.unwrap_or_default()}
            if let Some(refusal) = &*refusal { <p class="field-problem" role="alert">{refusal}</p> }
            if scenario.is_assumed(&props.path) { <p class="control-note">{"Assumed, not measured."}</p> }
            for note in notes { <p class="control-note">{cause(&note.clone().into(), &props.path)}</p> }
        </div>
    }
}

fn input(target: &Target, label: AttrValue, is_set: bool, choose: Callback<String>) -> Html {
    let (field, value, help) = (target.field, target.value(), AttrValue::from(help(target.field)));
    let names = |sections: &[Section]| -> Vec<String> {
        sections.iter().flat_map(|section| target.store.scenario().names(*section)).map(str::to_owned).collect()
    };
    let words = |choices: &[&str]| choices.iter().map(|choice| (*choice).to_owned()).collect::<Vec<_>>();
    let (options, many) = match field.kind {
        Kind::Bool => {
            let onchange = choose.reform(|on: bool| on.to_string());
            return html! { <Switch {label} {help} on={value.is_true()} {onchange} /> };
        }
        Kind::Number(_) | Kind::Text => return typed(target, label, is_set, choose),
        Kind::Choice(choices) => (words(choices), false),
        Kind::Choices(choices) => (words(choices), true),
        Kind::Reference(sections) => (names(sections), false),
        Kind::References(section) => (names(&[section]), true),
    };
    if many {
        return checklist(field, label, help, options, value.list(), choose);
    }
    let none = field.is_optional().then(|| (AttrValue::default(), "none".into()));
    let own = |name: &String| target.path == path::join(&["workload", name, "tables_of"]);
    let named = options.into_iter().filter(|name| !own(name)).map(|name| (name.clone().into(), name.into()));
    let options: Vec<(AttrValue, AttrValue)> = none.into_iter().chain(named).collect();
    let onchange = choose.reform(|name: String| if name.is_empty() { name } else { quote(&name) });
    html! { <Select {label} {help} {options} value={value.text().to_owned()} {onchange} /> }
}

/// A value that the file leaves to its default is shown faintly.
fn typed(target: &Target, label: AttrValue, is_set: bool, choose: Callback<String>) -> Html {
    let (field, value) = (target.field, target.value());
    let text = if field.kind == Kind::Text { value.text().to_owned() } else { field.spell(&value) };
    let changed = target.t_s.is_some() && target.store.scenario().get(&target.path).unwrap_or(Value::None) != value;
    // A slider has no place for a rate that is unset, which is no limit rather than 0.
    let slider = field.stops().filter(|_| value != Value::None).map(|stops| {
        let oninput = choose.reform(move |stop| field.spell(&Value::Number(stop)));
        html! { <Slider label={&label} {stops} value={value.number().unwrap_or(0.0)} text={text.clone()} {oninput} /> }
    });
    let (placeholder, help, setter) = (target.placeholder(is_set), help(field), target.clone());
    html! {
        <TextField {label} {help} {placeholder} value={if is_set || changed { text } else { String::new() }}
            wide={field.section == Section::Run && field.kind == Kind::Text} onchange={move |text: String| setter.set(&text)}>
            {slider.unwrap_or_default()}
        </TextField>
    }
}

fn checklist(
    field: &'static Field,
    label: AttrValue,
    help: AttrValue,
    options: Vec<String>,
    chosen: &[String],
    choose: Callback<String>,
) -> Html {
    let tick = |option: &String| {
        let checked = chosen.contains(option);
        // Two versions of one patch exclude each other.
        let rival = |other: &str| [option, other].iter().all(|it| field.key == "patches" && it.starts_with("parallel"));
        let others = chosen.iter().filter(|other| *other != option && !rival(other));
        let toggled = field.spell(&Value::List(others.chain((!checked).then_some(option)).cloned().collect()));
        let onchange = choose.reform(move |event: Event| {
            // It moves when the scenario does, which a refused change never makes it.
            event.target_unchecked_into::<web_sys::HtmlInputElement>().set_checked(checked);
            toggled.clone()
        });
        html! { <label><input type="checkbox" {checked} {onchange} />{option}</label> }
    };
    html! {
        <fieldset>
            <legend class="field-name">{label}</legend>
            <div class="field-choices">{for options.iter().map(tick)}</div>
            <p class="field-help">{help}</p>
        </fieldset>
    }
}
