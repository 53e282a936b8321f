//! Sorting for the short lists of a verdict. Each use of `slice::sort_by` would add 4 KB to the page's first load.

/// In rising order of key; equals keep their order.
pub(crate) fn by<T>(items: impl IntoIterator<Item = T>, key: fn(&T) -> f64) -> Vec<T> {
    let mut sorted: Vec<T> = Vec::new();
    for item in items {
        sorted.insert(sorted.partition_point(|earlier| key(earlier) <= key(&item)), item);
    }
    sorted
}
