//! The words that fields choose between, each with the variant that it stands for.

use pghorizon_sim::model::{
    CommitLevel, IndexBuild, KeyOrder, ReplicaIdentity, SplitBy, Streaming, TableSplit, Transport,
};

use super::Choice;

/// Gives every variant of an enum its word. With `enum`, it also declares the enum.
macro_rules! words {
    ($(#[$doc:meta])* enum $type:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum $type { $($variant),* }

        words!($type { $($variant = $word),* });
    };
    ($type:ident { $($variant:ident = $word:literal),* $(,)? }) => {
        impl Choice for $type {
            const ALL: &[Self] = &[$(Self::$variant),*];
            const WORDS: &[&str] = &[$($word),*];

            fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }
    };
}

words! { ReplicaIdentity { Key = "key", FullIndexed = "full", FullUnindexed = "full-no-index" } }
words! { SplitBy { Remainder = "remainder", Range = "range", Table = "table" } }
words! { TableSplit { Key = "key", Hash = "hash", Whole = "whole" } }
words! { Streaming { Off = "off", On = "on", Parallel = "parallel" } }
words! { KeyOrder { Serial = "serial", Random = "random" } }
words! { IndexBuild { BeforeCopy = "before", AfterCopy = "after" } }
words! { Transport { Tcp = "tcp", UnixSocket = "unix" } }
words! { CommitLevel { Off = "off", Local = "local", RemoteWrite = "remote_write", On = "on", RemoteApply = "remote_apply" } }

words! { enum Origin { Any = "any", None = "none" } }
words! {
    enum Isolation { ReadCommitted = "read-committed", RepeatableRead = "repeatable-read", Serializable = "serializable" }
}
words! {
    /// An input that the file marks as assumed.
    enum Assumed {
        Machine = "machine",
        Health = "health",
        Storage = "storage",
        Rate = "rate",
        MeasuredTps = "measured_tps",
        ApplyTps = "apply_tps",
        CopyRate = "copy_rate",
        Backlog = "backlog",
    }
}
words! { enum WalLevel { Minimal = "minimal", Replica = "replica", Logical = "logical" } }

words! {
    /// What becomes of the worker and slot limits that a file leaves unset.
    enum UnsetLimits { Raise = "raise", Default = "default" }
}

words! {
    /// One of pgbench's scripts, or none of them.
    enum Script {
        TpcbLike = "tpcb-like",
        SimpleUpdate = "simple-update",
        SelectOnly = "select-only",
        Custom = "custom",
    }
}

words! {
    enum Patch {
        ParallelApplyV1 = "parallel-apply-v1",
        ParallelApplyV23 = "parallel-apply-v23",
        RetentionFirstDraft = "retention-first-draft",
        SyncReuseWorker = "sync-reuse-worker",
        SyncReuseConnection = "sync-reuse-connection",
    }
}

words! {
    /// What an event does besides `set`. Each word is a group of the event's keys.
    enum Verb {
        HoldSnapshot = "hold_snapshot",
        OpenTransaction = "open_transaction",
        IdleTransaction = "idle_transaction",
        BigTransaction = "big_transaction",
        Crash = "crash",
        ApplyError = "apply_error",
        Skip = "skip",
        Lock = "lock",
        Outage = "outage",
        Vacuum = "vacuum",
        Drop = "drop",
    }
}
