//! Servers, and the machines that they share.

mod disk;
mod heap;
mod horizon;
mod host;
mod pools;
mod primary;
mod standby;

pub(crate) use self::horizon::Hold;
pub(crate) use self::host::Host;
pub(crate) use self::pools::Pools;
pub(crate) use self::primary::Primary;
pub(crate) use self::standby::Standby;
