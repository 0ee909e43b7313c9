use super::Relation::*;
use super::*;
use crate::generate::Constraint;
use crate::generate::tests::Depot;

#[test]
fn rules_are_related_by_meaning_with_and_without_examples() {
    let depot = Depot::new();
    let samples = depot.samples(8, 1);
    let examples: Vec<_> = samples.valid.iter().chain(samples.invalid.iter().map(|miss| &miss.model)).collect();
    for (rule, expected, relation) in [
        ("Driver: age > 20", "Driver: age >= 21", Same),
        ("Driver: age > 21", "Driver: age >= 21", Stronger),
        ("Driver: age > 19", "Driver: age >= 21", Weaker),
        ("Driver: age <> 4711", "Driver: age <> 4712", Unrelated),
        ("Depot: drivers->forAll(age >= 21)", "Vehicle: driver.age >= 21", Same),
        ("Depot: stops->forAll(a, b | a.name = b.name implies a = b)", "Depot: stops->isUnique(name)", Same),
        ("Tram: tows <> self", "Tram: tows->closure(tows)->excludes(self)", Weaker),
        ("Vehicle: seats > 0", "Bus: seats > 0", Stronger),
        ("Route: stops->notEmpty()", "Route: stops->size() > 2", Unrelated),
    ] {
        let expected = [depot.rule(expected)];
        for examples in [&examples[..], &[]] {
            let comparer = Comparer::new(&depot.environment, &expected, examples, 1);
            assert_eq!(*comparer.relations(&depot.rule(rule)), [relation], "{rule}");
        }
    }
}

#[test]
fn two_halves_make_a_whole() {
    let depot = Depot::new();
    let whole = [depot.rule("Driver: age >= 21 and age <= 67")];
    let halves = [depot.rule("Driver: age > 20"), depot.rule("Driver: age < 68")];
    let comparer = Comparer::new(&depot.environment, &whole, &[], 1);
    let comparison = comparer.compare(&depot.environment, &halves);
    assert!(comparison.is_same());
    assert_eq!(comparison.scores, Scores { found: 0, subsumed: 2, incorrect: 0, missing: 0 });
    assert_eq!(comparer.scores(&halves), comparison.scores);
}

#[test]
fn a_witness_meets_the_other_set_and_breaks_the_rule() {
    let depot = Depot::new();
    let comparer = Comparer::new(&depot.environment, &depot.rules, &[], 1);
    let (lacking, rest) = depot.rules.split_last().unwrap();
    let comparison = comparer.compare(&depot.environment, rest);
    let Verdict::Witness(model, culprits) = &comparison.second[rest.len()].verdict else { panic!("no witness") };
    assert!(rest.iter().all(|rule| Constraint::of(&depot.environment, rule).is_kept_by(model)));
    assert!(Constraint::of(&depot.environment, lacking).is_broken_by(model));
    // The depot, the route and its two stops.
    assert_eq!((model.object_count(), culprits.len()), (4, 1));
    assert_eq!(comparison.scores, Scores { found: rest.len(), subsumed: 0, incorrect: 0, missing: 1 });
}

#[test]
fn a_set_without_models_is_never_the_same() {
    let depot = Depot::new();
    let never = [depot.rule("Depot: name = 'a'"), depot.rule("Depot: name = 'b'")];
    let other = [never[0].clone(), never[1].clone(), depot.rule("Driver: age > 0")];
    let comparison = Comparer::new(&depot.environment, &never, &[], 1).compare(&depot.environment, &other);
    assert!(matches!(comparison.first[2].verdict, Verdict::Undecided) && !comparison.is_same());
}
