//! Between real servers and scenarios: pasted text in, SQL out.
