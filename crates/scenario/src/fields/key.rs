//! Keys that know the type of their value, so that the compiler checks each use of a field.

use std::marker::PhantomData;

use crate::Value;

/// Names a field whose value is a `T`.
pub(crate) struct Key<T> {
    /// As in [`Field::key`](crate::Field::key).
    pub name: &'static str,
    value: PhantomData<T>,
}

impl<T> Key<T> {
    /// For [`keys!`] alone, which holds `T` to the field's row.
    pub(super) const fn new(name: &'static str) -> Self {
        Self { name, value: PhantomData }
    }
}

impl<T> Clone for Key<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Key<T> {}

/// Declares a list of rows, and a constant [`Key`] for each. A row that no code names has `_` for its constant; any
/// other that nothing reads is dead code, which the lints refuse.
macro_rules! keys {
    (fn $list:ident() -> $item:ty; $($name:tt: $type:ty = $key:literal => $row:expr;)*) => {
        $(pub(crate) const $name: $crate::fields::Key<$type> = $crate::fields::Key::new($key);)*

        pub(super) fn $list() -> Vec<$item> {
            [$($row.named($crate::fields::Key::<$type>::new($key))),*].into_iter().map(|boxed| *boxed).collect()
        }
    };
}
pub(super) use keys;

/// The type of a key whose text is borrowed from its part.
pub(crate) enum Text {}

/// The type of a key whose list of names is borrowed from its part.
pub(crate) enum Names {}

/// A type that a field's value is read as.
pub(crate) trait Typed {
    /// A value that was refused reads as a blank one, so that the checks can go on.
    fn from_value(value: &Value) -> Self
    where
        Self: Sized;

    fn to_value(&self) -> Value;
}

/// An enum whose variants are words in a file.
pub(crate) trait Choice: Copy + 'static {
    const ALL: &[Self];
    /// In the order of [`Self::ALL`].
    const WORDS: &[&str];

    fn word(self) -> &'static str;

    fn from_word(word: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|choice| choice.word() == word)
    }
}

impl Typed for bool {
    fn from_value(value: &Value) -> Self {
        value.is_true()
    }

    fn to_value(&self) -> Value {
        Value::Bool(*self)
    }
}

impl Typed for f64 {
    fn from_value(value: &Value) -> Self {
        value.number().unwrap_or_default()
    }

    fn to_value(&self) -> Value {
        Value::Number(*self)
    }
}

impl Typed for u32 {
    fn from_value(value: &Value) -> Self {
        f64::from_value(value) as u32
    }

    fn to_value(&self) -> Value {
        Value::Number((*self).into())
    }
}

impl Typed for String {
    fn from_value(value: &Value) -> Self {
        value.text().to_owned()
    }

    fn to_value(&self) -> Value {
        Value::Text(self.clone())
    }
}

impl<T: Typed> Typed for Option<T> {
    fn from_value(value: &Value) -> Self {
        (*value != Value::None).then(|| T::from_value(value))
    }

    fn to_value(&self) -> Value {
        self.as_ref().map_or(Value::None, T::to_value)
    }
}

impl<T: Choice> Typed for T {
    fn from_value(value: &Value) -> Self {
        T::from_word(value.text()).unwrap_or(T::ALL[0])
    }

    fn to_value(&self) -> Value {
        Value::Text(self.word().into())
    }
}

impl<T: Choice> Typed for Vec<T> {
    fn from_value(value: &Value) -> Self {
        value.list().iter().filter_map(|word| T::from_word(word)).collect()
    }

    fn to_value(&self) -> Value {
        Value::List(self.iter().map(|choice| choice.word().into()).collect())
    }
}
