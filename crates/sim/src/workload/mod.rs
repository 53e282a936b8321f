//! What clients do: a steady flow of small transactions, and single ones that stay open.

mod clients;
mod transactions;

pub(crate) use self::clients::Clients;
pub(crate) use self::transactions::Transactions;
