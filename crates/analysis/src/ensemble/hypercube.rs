//! Normal deviations for a few draws of many inputs, spread evenly and with as little chance correlation as there can be.

use super::DRAWS;

/// The logistic curve, narrowed by this, is within 1% of the normal one.
const LOGISTIC_SCALE: f64 = 1.702;
const PASSES: usize = 3;

/// Each column has the middles of equal slices of the distribution (a Latin hypercube). Two of its draws are swapped
/// wherever that makes it less like the earlier columns, or two inputs could cancel out and leave a band too narrow.
pub(super) fn hypercube(columns: usize) -> Vec<[f64; DRAWS]> {
    let shares: [f64; DRAWS] = std::array::from_fn(|slice| (slice as f64 + 0.5) / DRAWS as f64);
    let mut column = shares.map(|share| libm::log(share / (1.0 - share)) / LOGISTIC_SCALE);
    let mut all: Vec<[f64; DRAWS]> = Vec::new();
    for _ in 0..columns {
        let mut likenesses: Vec<f64> =
            all.iter().map(|other| column.iter().zip(other).map(|(a, b)| a * b).sum()).collect();
        for (i, j) in (0..PASSES).flat_map(|_| (0..DRAWS).flat_map(|i| (0..i).map(move |j| (i, j)))) {
            let changes = || all.iter().map(|other| (column[j] - column[i]) * (other[i] - other[j]));
            if changes().zip(&likenesses).map(|(change, likeness)| change * (change + 2.0 * likeness)).sum::<f64>()
                < 0.0
            {
                changes().zip(&mut likenesses).for_each(|(change, likeness)| *likeness += change);
                column.swap(i, j);
            }
        }
        all.push(column);
    }
    all
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_first_columns_are_nearly_unrelated_and_no_two_are_alike() {
        let all = super::hypercube(36);
        let dot = |i: usize, j: usize| all[i].iter().zip(&all[j]).map(|(a, b)| a * b).sum::<f64>();
        let worst = |columns: usize| {
            (0..columns)
                .flat_map(|i| (0..i).map(move |j| (i, j)))
                .map(|(i, j)| (dot(i, j) / dot(i, i)).abs())
                .fold(0.0, f64::max)
        };
        assert!(worst(16) < 0.15 && worst(36) < 0.7, "{} {}", worst(16), worst(36));
    }
}
