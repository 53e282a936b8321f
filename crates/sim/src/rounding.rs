//! How far rounding may have moved a number. Every allowance for it is here.

/// Sums of many steps are good to about nine of their sixteen digits.
pub(crate) const RELATIVE_ERROR: f64 = 1e-9;

/// Two times this close are the same. A year in seconds is exact to 4 ns, so this leaves room for a long sum.
pub(crate) const SAME_TIME_S: f64 = 1e-6;

/// The shortest step. It keeps time moving when two things are due within rounding of each other.
pub(crate) const INSTANT_S: f64 = 1e-7;

/// `total - part`, where `part` should never be the greater. A shortfall that rounding explains gives 0, and any other
/// stays negative, so that tests find it.
pub(crate) fn excess(total: f64, part: f64) -> f64 {
    let difference = total - part;
    if difference < 0.0 && -difference <= RELATIVE_ERROR * part.abs().max(1.0) { 0.0 } else { difference }
}

/// Whether `value` is above `other` by more than rounding explains.
pub(crate) fn exceeds(value: f64, other: f64) -> bool {
    value > other * (1.0 + RELATIVE_ERROR)
}

#[cfg(test)]
mod tests {
    use super::excess;

    #[test]
    fn only_a_shortfall_that_rounding_explains_is_hidden() {
        assert_eq!([excess(0.3, 0.1 + 0.2), excess(1.0, 3.0), excess(3.0, 1.0)], [0.0, -2.0, 2.0]);
    }
}
