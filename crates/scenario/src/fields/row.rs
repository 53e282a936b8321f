//! Builders for the rows of the tables of fields.

use std::marker::PhantomData;

use super::{Assumed, Choice, Field, Key, Kind, Liveness, Names, Section, Text};
use crate::units::{Dimension, Quantity, Rounding};
use crate::{Value, limits};

pub(crate) const OLDEST_VERSION: u32 = 14;
pub(super) const INT_MAX: f64 = i32::MAX as f64;
/// An exabyte.
pub(super) const MOST_BYTES: f64 = (1u64 << 60) as f64;
pub(super) const HOUR_MS: f64 = 3.6e6;
const LONGEST_S: f64 = limits::DURATION_DAYS.max as f64 * 86_400.0;

/// A field in the making, whose value is a `T`. That is an `Option` until the field has a default or is required.
/// The box keeps the code of the tables small, since each builder call would otherwise copy the whole field.
pub(super) struct Row<T>(Box<Field>, PhantomData<T>);

impl<T> Row<T> {
    pub(super) fn new(kind: Kind, help: &'static str) -> Self {
        Self(blank(kind, help), PhantomData)
    }

    fn changed<U>(mut self, change: impl FnOnce(&mut Field)) -> Row<U> {
        change(&mut self.0);
        Row(self.0, PhantomData)
    }

    pub(super) fn named(self, key: Key<T>) -> Box<Field> {
        self.changed::<T>(|field| field.key = key.name).0
    }

    pub(super) fn main(self) -> Self {
        self.changed(|field| field.main = true)
    }

    pub(super) fn live(self) -> Self {
        self.changed_by(Liveness::Live)
    }

    pub(super) fn changed_by(self, liveness: Liveness) -> Self {
        self.changed(|field| field.liveness = liveness)
    }

    pub(super) fn since(self, version: u32) -> Self {
        self.changed(|field| field.since = version)
    }

    pub(super) fn rival<U>(self, key: Key<U>) -> Self {
        self.changed(|field| field.rival = Some(key.name))
    }
}

impl<T> Row<Option<T>> {
    pub(super) fn default(self, text: &'static str) -> Row<T> {
        self.changed(|field| set_default(field, text))
    }

    /// The default of a limit, which stays an `Option` because -1 lifts it.
    pub(super) fn default_limit(self, text: &'static str) -> Self {
        self.changed(|field| set_default(field, text))
    }

    pub(super) fn required(self) -> Row<T> {
        self.changed(|field| field.required = true)
    }
}

/// Unset text reads as empty, so it needs no `Option`.
impl Row<Text> {
    pub(super) fn default(self, text: &'static str) -> Self {
        self.changed(|field| set_default(field, text))
    }

    pub(super) fn required(self) -> Self {
        self.changed(|field| field.required = true)
    }
}

fn blank(kind: Kind, help: &'static str) -> Box<Field> {
    Box::new(Field {
        section: Section::Run,
        key: "",
        kind,
        default: None,
        required: false,
        liveness: Liveness::Fixed,
        main: false,
        help,
        rival: None,
        default_value: Value::None,
        since: OLDEST_VERSION,
    })
}

fn set_default(field: &mut Field, text: &'static str) {
    (field.default, field.default_value) = (Some(text), field.parse(text).expect("a test reads every default"));
}

pub(super) fn flag(help: &'static str) -> Row<Option<bool>> {
    Row::new(Kind::Bool, help)
}

pub(super) fn text(help: &'static str) -> Row<Text> {
    Row::new(Kind::Text, help)
}

pub(super) fn profile(help: &'static str) -> Row<Text> {
    Row::<Text>::new(Kind::Choice(super::PROFILES), help).default(super::PROFILES[0])
}

pub(super) fn reference(sections: &'static [Section], help: &'static str) -> Row<Text> {
    Row::new(Kind::Reference(sections), help)
}

pub(super) fn references(section: Section, help: &'static str) -> Row<Option<Names>> {
    Row::new(Kind::References(section), help)
}

pub(super) fn choice<T: Choice>(help: &'static str) -> Row<Option<T>> {
    Row::new(Kind::Choice(T::WORDS), help)
}

pub(super) fn choices<T: Choice>(help: &'static str) -> Row<Option<Vec<T>>> {
    Row::new(Kind::Choices(T::WORDS), help)
}

/// The inputs of a part that the file may mark as assumed.
pub(super) fn assumed(words: &'static [&'static str]) -> Row<Vec<Assumed>> {
    let help =
        "Values that are assumed rather than measured. They widen the error band, and a healthy verdict mentions them.";
    Row::<Option<_>>::new(Kind::Choices(words), help).default("")
}

/// The types that a whole number may be read as.
pub(super) trait Whole {}
impl Whole for u32 {}
impl Whole for f64 {}

pub(super) fn whole<T: Whole>(min: f64, max: f64, help: &'static str) -> Row<Option<T>> {
    rounded(Rounding::Whole, Quantity::new(Dimension::Count, "", min, max), help)
}

pub(super) fn rounded<T: Whole>(rounding: Rounding, quantity: Quantity, help: &'static str) -> Row<Option<T>> {
    Row::new(Kind::Number(Quantity { rounding, ..quantity }), help)
}

pub(super) fn number(of: Dimension, base: &'static str, min: f64, max: f64, help: &'static str) -> Row<Option<f64>> {
    Row::new(Kind::Number(Quantity::new(of, base, min, max)), help)
}

pub(super) fn seconds(min: f64, help: &'static str) -> Row<Option<f64>> {
    number(Dimension::Time, "s", min, LONGEST_S, help)
}

pub(super) fn bytes(help: &'static str) -> Row<Option<f64>> {
    number(Dimension::Size, "B", 0.0, MOST_BYTES, help)
}

/// A delay of a disk or of the network, which is none unless it is given.
pub(super) fn delay(help: &'static str) -> Row<f64> {
    number(Dimension::Time, "ms", 0.0, HOUR_MS, help).default("0").live()
}
