//! Servers, and the machines that they share.

mod checkpoints;
mod disk;
mod gauge;
mod heap;
mod horizon;
mod host;
mod pages;
mod pools;
mod primary;
mod standby;
mod synchronous;
mod transactions;
mod waits;
mod xids;

pub(crate) use self::checkpoints::SlotLimits;
pub(crate) use self::disk::Kept;
pub(crate) use self::horizon::Hold;
pub(crate) use self::host::Host;
pub(crate) use self::pages::{PageCost, Pages, Repriced};
pub(crate) use self::pools::Pools;
pub(crate) use self::primary::Primary;
pub(crate) use self::standby::Standby;
pub(crate) use self::synchronous::Answer;
pub(crate) use self::transactions::Transactions;
pub(crate) use self::waits::{ASYNC_FLUSH_DELAYS, Writers, shared_flush_s};
