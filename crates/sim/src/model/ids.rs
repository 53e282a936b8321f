//! Places in a model's lists, each with a type of its own so that one cannot stand for another.

/// A list that only its own kind of id can index.
pub(crate) type ById<Id, T> = typed_index_collections::TiVec<Id, T>;

macro_rules! ids {
    ($($(#[$doc:meta])* $visibility:vis $name:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility struct $name(pub usize);

        impl From<usize> for $name {
            fn from(index: usize) -> Self {
                Self(index)
            }
        }

        impl From<$name> for usize {
            fn from(id: $name) -> Self {
                id.0
            }
        }
    )*};
}

ids! {
    /// A place in `Model::nodes`.
    pub NodeId;
    /// A place in `Model::standbys`.
    pub StandbyId;
    /// A place in `Model::workloads`.
    pub WorkloadId;
    /// A place in `Model::subscriptions`.
    pub SubscriptionId;
    /// One subscription as a server sees it. A split has several.
    pub(crate) PartId;
    /// A machine, which servers may share.
    pub(crate) HostId;
}
