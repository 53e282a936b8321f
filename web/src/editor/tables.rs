//! A workload's tables, one at a time.

use pghorizon_scenario::{Section, path};
use yew::prelude::*;

use super::cause;
use super::fold::controls;
use crate::store::use_store;
use crate::ui::{Button, Icon, Select, TextField};

#[derive(Properties, PartialEq)]
pub struct TablesProps {
    pub workload: String,
}

#[component]
pub fn Tables(TablesProps { workload }: &TablesProps) -> Html {
    let store = use_store();
    let chosen = use_state_eq(String::new);
    let scenario = store.scenario();
    if let Some(owner) = scenario.get(&path::join(&["workload", workload, "tables_of"])) {
        return html! { <p class="field-help">{format!("It uses the tables of workload {}. Change them there.", owner.text())}</p> };
    }
    let tables = scenario.tables(workload);
    let Some(table) = tables.iter().find(|table| table.name == *chosen).or(tables.first()) else {
        return Html::default();
    };
    let path_of = |table: &str| path::join(&["workload", workload, "table", table]);
    let own = path_of(&table.name);
    let options: Vec<(AttrValue, AttrValue)> =
        tables.iter().map(|it| (it.name.clone().into(), it.name.clone().into())).collect();
    let fields = |main: bool| Section::Table.fields().iter().filter(move |field| field.main == main);
    let paths: Vec<String> = fields(true).chain(fields(false)).map(|field| format!("{own}.{}", field.key)).collect();
    let is_own = !scenario.is_pgbench_table(workload, &table.name);

    let add = {
        let (store, chosen, name) = (store.clone(), chosen.setter(), scenario.free_name("items"));
        let path = path_of(&name);
        move |()| {
            if store.try_edit(store.scenario().add_part(&path, &[("updates", "1")])) {
                chosen.set(name.clone());
            }
        }
    };
    let remove = {
        let (store, own) = (store.clone(), own.clone());
        move |()| _ = store.try_edit(store.scenario().without(&own))
    };
    let rename = {
        let (store, chosen) = (store.clone(), chosen.setter());
        move |name: String| {
            store
                .try_edit(Ok(store.scenario().rename(&own, name.trim()).map_err(|problems| cause(&problems, &own))?));
            chosen.set(name.trim().to_owned());
            Ok(())
        }
    };
    html! {
        <>
            <div class="inspector-head">
                <Select label="Table" {options} value={table.name.clone()} onchange={move |name| chosen.set(name)} />
                <Button label="Add a table" icon={Icon::PLUS} look="quiet square" onclick={add} />
                <Button label="Remove this table" icon={Icon::TRASH} look="quiet square" onclick={remove}
                    disabled={!is_own || tables.len() == 1} />
            </div>
            if is_own {
                <div class="control"><TextField label="table name" value={table.name.clone()} onchange={rename} /></div>
            }
            {controls(&paths, None)}
        </>
    }
}
