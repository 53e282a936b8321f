use pghorizon_scenario::link;

use crate::{assert_refused, collapse, full};

#[test]
fn a_link_of_format_1_opens() {
    assert_eq!(link::decode(include_str!("../fixtures/link-1.txt")).unwrap(), full());
}

#[test]
fn a_link_that_is_cut_anywhere_or_changed_is_refused() {
    let packed = link::encode(&collapse());
    for end in 2..packed.len() {
        assert_refused(link::decode(&packed[..end]), "cut short or damaged");
    }
    let middle = packed.len() / 2;
    let other = if &packed[middle..=middle] == "A" { "B" } else { "A" };
    assert_refused(link::decode(&format!("{}{other}{}", &packed[..middle], &packed[middle + 1..])), "damaged");
}

#[test]
fn a_foreign_or_newer_link_says_which() {
    assert_refused(link::decode("section-3"), "not a pghorizon link");
    assert_refused(link::decode(&link::encode(&collapse()).replacen('1', "2", 1)), "from a newer pghorizon");
}
