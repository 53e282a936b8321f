//! One of PostgreSQL's settings: its field on each kind of server, and its place in the model.

use std::marker::PhantomData;

use pghorizon_sim::model::{NodeSettings, StandbySettings};

use super::row::Row;
use super::{Field, Key, Kind, Section, Typed};
use crate::{Problem, Value};

/// One of PostgreSQL's settings that a scenario takes.
pub struct Setting {
    /// As the first kind of server that has it describes it.
    field: Field,
    pub(crate) node: Option<OnServer<NodeSettings>>,
    pub(crate) standby: Option<OnServer<StandbySettings>>,
    is_pool: bool,
    is_for_publishers: bool,
}

/// A setting on one kind of server, whose settings in the model are an `S`.
pub(crate) struct OnServer<S> {
    pub field: Field,
    /// `None` where only the checks read it.
    pub place: Option<Box<dyn Place<S>>>,
}

/// Where the model keeps a value.
pub(crate) trait Place<S>: Send + Sync {
    fn get(&self, settings: &S) -> Value;
    fn set(&self, settings: &mut S, value: &Value);
}

impl<S: Clone, T: Typed> Place<S> for fn(&mut S) -> &mut T {
    fn get(&self, settings: &S) -> Value {
        // The copy lets a row name its place once, for both reading and writing.
        self(&mut settings.clone()).to_value()
    }

    fn set(&self, settings: &mut S, value: &Value) {
        *self(settings) = T::from_value(value);
    }
}

impl Setting {
    /// As in `pg_settings`.
    pub fn name(&self) -> &'static str {
        self.field.name()
    }

    /// The unit of a bare number, as in `pg_settings`.
    pub fn unit(&self) -> Option<&'static str> {
        self.field.quantity().map(|quantity| quantity.base).filter(|unit| !unit.is_empty())
    }

    /// Its field on a node or a standby; `None` where it changes nothing on that kind of server.
    pub fn field(&self, section: Section) -> Option<&Field> {
        let fields = [self.node.as_ref().map(|it| &it.field), self.standby.as_ref().map(|it| &it.field)];
        fields.into_iter().flatten().find(|field| field.section == section)
    }

    /// Whether a major version of PostgreSQL has it.
    pub fn is_in(&self, version: u32) -> bool {
        version >= self.field.since
    }

    /// Whether it limits workers, slots, origins or walsenders, and so grows while it is unset and `limits` is `raise`.
    pub fn is_pool(&self) -> bool {
        self.is_pool
    }

    /// Whether, of two nodes, it matters on the publisher rather than the subscriber.
    pub fn is_for_publishers(&self) -> bool {
        self.is_for_publishers
    }

    /// What `pg_settings` would show for a value given to a server, or why the server would refuse it.
    pub fn read(&self, text: &str) -> Result<String, Problem> {
        let shown = match &self.field.kind {
            Kind::Number(quantity) => quantity.server_amount(text).map(|number| Some(number.to_string())),
            _ => self.field.read(&text.into()).map(|(value, _)| self.spell(&value)),
        };
        // A server's strings take single quotes.
        let requoted = |problem: Problem| Problem { fix: problem.fix.map(|fix| fix.replace('"', "'")), ..problem };
        shown.map(Option::unwrap_or_default).map_err(requoted)
    }

    /// Its value on a node, as `postgresql.conf` takes it; `None` where the model holds none, or the node's version
    /// has no such setting.
    pub fn on_node(&self, settings: &NodeSettings) -> Option<String> {
        self.spell(&self.node.as_ref().filter(|_| self.is_in(settings.version))?.place.as_ref()?.get(settings))
    }

    /// Its value on a standby, as `postgresql.conf` takes it; `None` where the model holds none.
    pub fn on_standby(&self, settings: &StandbySettings) -> Option<String> {
        self.spell(&self.standby.as_ref()?.place.as_ref()?.get(settings))
    }

    fn spell(&self, value: &Value) -> Option<String> {
        match (value, self.field.quantity()) {
            (Value::None, _) if self.field.is_optional() => None,
            (Value::Bool(on), _) => Some(if *on { "on" } else { "off" }.to_owned()),
            (Value::Number(number), Some(quantity)) => Some(quantity.spell_for_server(*number)),
            _ => Some(self.field.spell(value)),
        }
    }
}

/// A setting in the making, whose value is a `T`.
pub(super) struct SettingRow<T>(Box<Setting>, PhantomData<T>);

impl<T: Typed + 'static> Row<T> {
    pub(super) fn on_node(self, place: fn(&mut NodeSettings) -> &mut T) -> SettingRow<T> {
        self.setting().with_node(Some(Box::new(place)))
    }

    /// For a setting that has no place in the model, and that only the checks read.
    pub(super) fn checked_on_node(self) -> SettingRow<T> {
        self.setting().with_node(None)
    }

    pub(super) fn on_standby(self, place: fn(&mut StandbySettings) -> &mut T) -> SettingRow<T> {
        self.setting().and_standby(place, |field| field)
    }

    fn setting(self) -> SettingRow<T> {
        let field = *self.named(Key::new(""));
        let setting = Setting { field, node: None, standby: None, is_pool: false, is_for_publishers: false };
        SettingRow(Box::new(setting), PhantomData)
    }
}

impl<T: Typed + 'static> SettingRow<T> {
    fn with_node(mut self, place: Option<Box<dyn Place<NodeSettings>>>) -> Self {
        self.0.node = Some(OnServer { field: Field { section: Section::Node, ..self.0.field.clone() }, place });
        self
    }

    /// `reword` describes the setting as a standby has it.
    pub(super) fn and_standby(mut self, place: fn(&mut StandbySettings) -> &mut T, reword: fn(Field) -> Field) -> Self {
        let field = reword(Field { section: Section::Standby, ..self.0.field.clone() });
        self.0.standby = Some(OnServer { field, place: Some(Box::new(place)) });
        self
    }

    pub(super) fn pool(mut self) -> Self {
        self.0.is_pool = true;
        self
    }

    pub(super) fn for_publishers(mut self) -> Self {
        self.0.is_for_publishers = true;
        self
    }

    pub(super) fn named(self, key: Key<T>) -> Box<Setting> {
        let mut setting = self.0;
        setting.field.key = key.name;
        setting.node.iter_mut().for_each(|it| it.field.key = key.name);
        setting.standby.iter_mut().for_each(|it| it.field.key = key.name);
        setting
    }
}
