//! The input for one path, whatever kind of value it takes.

use pghorizon_scenario::{Field, Kind, Liveness, Problems, Scenario, Section, Value, limits, path, quote};
use yew::prelude::*;

use super::{cause, stops};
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
        self.t_s.map_or_else(|| scenario.get(&self.path), |t_s| scenario.get_at(&self.path, t_s)).unwrap_or(Value::None)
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
            None => scenario.adjust(path, text),
        };
        self.store.adjust(path, edited.map_err(|problems| cause(&problems, path))?);
        Ok(())
    }

    /// The default, as far as the scenario shows it.
    fn default(&self, is_set: bool) -> String {
        let value = if is_set { Value::None } else { self.value() };
        match self.field.default {
            _ if value != Value::None => self.field.spell(&value),
            Some(_) if self.field.liveness == Liveness::Restart && !is_set => "as needed".to_owned(),
            Some(default) => default.to_owned(),
            None => "none".to_owned(),
        }
    }

    fn help(&self) -> String {
        let mut help = self.field.help.to_owned();
        if let Some(default) = self.field.default.filter(|it| !it.is_empty() && self.field.section != Section::Table) {
            let default = match (self.field.kind, default) {
                (Kind::Bool, "true") => "on",
                (Kind::Bool, _) => "off",
                _ => default,
            };
            help += &format!(" Default: {default}.");
        }
        match self.field.quantity().map(|quantity| (quantity.base, quantity.example_units())) {
            Some(("", _)) | None => {}
            Some((base, None)) if self.field.help.contains(base) => {}
            Some((base, None)) => help += &format!(" In {base}."),
            Some((base, Some(others))) => help += &format!(" In {base}, or write {others}."),
        }
        help
    }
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
            for note in notes { <p class="control-note">{cause(&note.clone().into(), &props.path)}</p> }
        </div>
    }
}

fn input(target: &Target, label: AttrValue, is_set: bool, choose: Callback<String>) -> Html {
    let (field, value, help) = (target.field, target.value(), AttrValue::from(target.help()));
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
    let slider = stops::of(field).map(|stops| {
        let oninput = choose.reform(move |stop| field.spell(&Value::Number(stop)));
        html! { <Slider label={&label} {stops} value={value.number().unwrap_or(0.0)} text={text.clone()} {oninput} /> }
    });
    let (placeholder, help, setter) = (target.default(is_set), target.help(), target.clone());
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

#[derive(Properties, PartialEq)]
pub struct WorkersProps {
    pub node: String,
    pub t_s: Option<f64>,
}

/// A node's parallel apply patch and its number of workers, as one control.
#[component]
pub fn Workers(props: &WorkersProps) -> Html {
    let store = use_store();
    let workers = store.scenario().workers_at(&props.node, props.t_s.unwrap_or(-1.0));
    let (node, t_s) = (props.node.clone(), props.t_s);
    let onchange = Callback::from(move |text: String| {
        let workers =
            text.trim().parse().map_err(|_| format!("give a whole number from 0 to {}", limits::WORKERS.max))?;
        let edit = |scenario: &Scenario| -> Result<Scenario, Problems> {
            t_s.map_or_else(
                || scenario.with_workers(&node, workers),
                |t_s| scenario.with_workers_at(t_s, &node, workers),
            )
        };
        store.adjust(&node, edit(store.scenario()).map_err(|problems| cause(&problems, ""))?);
        Ok(())
    });
    let slid = onchange.clone();
    let oninput = move |stop: f64| drop(slid.emit(stop.to_string()));
    let (label, text) = (AttrValue::from("parallel workers"), AttrValue::from(workers.to_string()));
    let help = format!(
        "On {}. Above 0 this turns on an unreleased patch, which applies small transactions in parallel.",
        props.node
    );
    html! {
        <div class="control">
            <TextField label={&label} {help} value={&text} {onchange}>
                <Slider {label} stops={stops::workers()} value={f64::from(workers)} {text} {oninput} />
            </TextField>
        </div>
    }
}
