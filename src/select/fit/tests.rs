use std::ops::Range;

use super::*;
use crate::select::{Digest, Unit};

/// Units that each print a line of ten tokens or so, and claim to cost `cost`.
struct Lines {
    units: Vec<Unit>,
    cost: usize,
}

impl Draft for Lines {
    fn units(&self) -> &[Unit] {
        &self.units
    }

    fn cost(&self, _: usize) -> usize {
        self.cost
    }

    fn render(&self, kept: &[bool]) -> Digest {
        let body = "one two three four five six seven eight nine\n".repeat(shown(kept).len());
        Digest { body, omitted: "some lines".into(), hint: "" }
    }

    fn dropped(&self, _: &[bool]) -> Vec<Range<usize>> {
        Vec::new()
    }
}

fn shown(kept: &[bool]) -> Vec<usize> {
    (0..kept.len()).filter(|&at| kept[at]).collect()
}

fn routine(count: usize) -> Vec<Unit> {
    vec![Unit::new(Need::Wanted, Merit::Routine); count]
}

fn chosen(units: Vec<Unit>, room: Room) -> Vec<usize> {
    shown(&fit(&Lines { units, cost: 10 }, &Focus::default(), room, "abc").unwrap().kept)
}

#[test]
fn a_budget_goes_to_merit_before_need_and_brings_parents() {
    let mut units = vec![Unit::new(Need::Essential, Merit::Outline); 50];
    units[30] = Unit::new(Need::Spare, Merit::Noise);
    units[40] = Unit::new(Need::Wanted, Merit::Failure).under(Some(30));
    assert_eq!(chosen(units, Room::Budget(48)), [0, 30, 40]);
}

#[test]
fn an_allowance_is_not_filled_with_spare_units_but_a_budget_is() {
    let mut units = routine(2);
    units.push(Unit::new(Need::Spare, Merit::Noise));
    assert_eq!(chosen(units.clone(), Room::Allowance(500)), [0, 1]);
    assert_eq!(chosen(units.clone(), Room::Unlimited), [0, 1]);
    assert_eq!(chosen(units, Room::Budget(500)), [0, 1, 2]);
}

#[test]
fn a_broad_query_leaves_room_for_failures_and_they_for_it() {
    let mut units = routine(200);
    units[..100].iter_mut().for_each(|unit| unit.relevance = 1.0);
    units[100..].iter_mut().for_each(|unit| unit.merit = Merit::Failure);
    let chosen = chosen(units, Room::Budget(300));
    let matches = chosen.partition_point(|&at| at < 100);
    assert!(matches >= 10 && chosen.len() - matches >= 10, "{chosen:?}");
}

#[test]
fn a_budget_holds_and_is_used_however_wrong_the_estimates_are() {
    for cost in [1, 4, 10, 30] {
        let draft = Lines { units: routine(500), cost };
        let fitted = fit(&draft, &Focus::default(), Room::Budget(400), "abc").unwrap();
        assert!((340..=400).contains(&tokens::count(&fitted.text)), "{cost}: {}", fitted.tokens);
    }
}
