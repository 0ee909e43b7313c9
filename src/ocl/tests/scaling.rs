//! Rules that must take linear time. Each would pass its budget of steps if it took quadratic time.

use std::sync::LazyLock;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{WORLD, class};
use crate::ecore::Scalar;
use crate::model::Model;
use crate::ocl::Evaluator;

const PEOPLE: usize = 2000;

/// People whose names and ages differ, but for the first two. Each is the child of the one before.
static CROWD: LazyLock<Model> = LazyLock::new(|| {
    let metamodel = WORLD.0.metamodel();
    let feature = |owner, name| metamodel.feature_named(class(owner), name).unwrap();
    let mut model = Model::new(metamodel.clone(), "crowd.xmi");
    let world = model.create(class("World"));
    for number in (0..PEOPLE).map(|number| number.max(1)) {
        let (person, name) = (model.create(class("Person")), model.intern(&Scalar::Text(format!("P{number}"))));
        if let Some(&parent) = model.extent(class("Person")).iter().nth_back(1) {
            model.link(parent, feature("Person", "children"), person);
        }
        model.link(world, feature("World", "people"), person);
        model.set(person, feature("Person", "name"), name);
        model.set(person, feature("Person", "age"), Scalar::Int(number as i64));
    }
    model
});

fn spelt_out(rule: &str) -> String {
    rule.replace("ALL", "Person.allInstances()").replace("SIBLINGS", "oclContainer().oclAsType(World).people")
}

/// How many people break a rule, which must visit only a few elements for each.
fn breakers(rule: &str) -> usize {
    let text = spelt_out(rule);
    let (compiled, evaluator) =
        (WORLD.0.compile(&WORLD.0.parse(class("Person"), &text).unwrap()), Evaluator::new(&CROWD));
    let mut broken = 0;
    evaluator.test_all(&compiled, class("Person"), &mut 0, |_, _| broken += 1).unwrap();
    assert!(evaluator.steps() < 30 * PEOPLE, "{rule} took {} steps", evaluator.steps());
    broken
}

#[test]
fn uniqueness_of_all() {
    for rule in [
        "ALL->isUnique(name)",
        "ALL->isUnique(p | Tuple{a = p.name, b = p.age})",
        "ALL.name->asSet()->size() = ALL->size()",
        "ALL->forAll(a, b | a <> b implies a.name <> b.name)",
        "ALL->forAll(a, b | a.name = b.name implies a = b)",
        "ALL->forAll(a, b | a = b or a.country <> b.country or a.age <> b.age)",
        "ALL->forAll(a, b | if a <> b then a.name <> b.name else true endif)",
        "ALL->forAll(a | ALL->forAll(b | a <> b implies not (a.name = b.name)))",
        "ALL->forAll(a | ALL->one(b | a.age = b.age))",
        "ALL->select(age > 0)->forAll(a, b | a <> b implies a.name.toLowerCase() <> b.name.toLowerCase())",
        "not ALL->exists(a, b | a <> b and a.name = b.name)",
        "SIBLINGS->isUnique(name)",
    ] {
        assert_eq!(breakers(rule), PEOPLE, "{rule}");
    }
    // Nobody has a nickname, so this holds, and has no early end.
    assert_eq!(breakers("ALL->forAll(a, b | a <> b and a.nickname <> null implies a.nickname <> b.nickname)"), 0);
    assert_eq!(breakers("ALL->forAll(a, b | a <> b and b.nickname <> null implies a.nickname <> b.nickname)"), 0);
}

#[test]
fn uniqueness_of_self() {
    for rule in [
        "ALL->forAll(p | p <> self implies p.name <> self.name)",
        "ALL->forAll(p | p.name = self.name implies p = self)",
        "not ALL->exists(p | p <> self and p.name = self.name)",
        "ALL->one(name = self.name)",
        "allInstances()->select(name = self.name)->size() = 1",
        "ALL->select(p | p.age = self.age) = Set{self}",
        "ALL->reject(p | p = self or p.age <> self.age)->isEmpty()",
        "ALL->excluding(self)->forAll(p | p.name <> self.name)",
        "ALL->select(p | p <> self)->forAll(p | p.name <> self.name)",
        "(ALL - Set{self})->select(p | p.name = self.name)->isEmpty()",
        "ALL->excluding(self).name->excludes(self.name)",
        "ALL->excluding(self)->collect(name.toUpperCase())->excludes(self.name.toUpperCase())",
        "ALL.name->count(self.name) = 1",
        "let all = ALL in all->notEmpty() and all->one(p | p.name = self.name)",
        "let others = ALL->excluding(self) in others->forAll(p | p.name <> self.name)",
        "let mine = self.name in ALL->select(name = mine)->size() < 2",
        "SIBLINGS->forAll(p | p <> self implies p.name <> self.name)",
    ] {
        assert_eq!(breakers(rule), 2, "{rule}");
    }
}

#[test]
fn searches_for_what_leads_to_self() {
    assert_eq!(breakers("ALL->select(friends->includes(self))->isEmpty()"), 0);
    assert_eq!(breakers("self.Person[spouse]->isEmpty()"), 0);
    assert_eq!(breakers("ALL->includes(self)"), 0);
}

#[test]
fn tests_for_cycles_on_one_long_chain() {
    for rule in [
        "children->closure(children)->excludes(self)",
        "not self.children->closure(p | p.children)->includes(self)",
        "children->closure(children)->forAll(p | p <> self)",
        "not children->closure(children->select(age > 0))->exists(p | p = self)",
        "children->closure(children)->select(p | p = self)->isEmpty()",
        "self->closure(children)->includes(self)",
    ] {
        assert_eq!(breakers(rule), 0, "{rule}");
    }
}

#[test]
fn tests_for_cycles_agree_with_whole_closures() {
    let (environment, mut rng) = (&WORLD.0, ChaCha8Rng::seed_from_u64(1));
    let children = environment.metamodel().feature_named(class("Person"), "children").unwrap();
    let rules = [
        "children->closure(children)->includes(self)",
        "ALL->select(p | p.children->closure(children)->includes(self))",
    ];
    let rules = rules.map(|rule| environment.parse(class("Person"), &spelt_out(rule)).unwrap());
    for links in (0..200).map(|round| round % 25) {
        let mut model = Model::new(environment.metamodel().clone(), "graph.xmi");
        let people = [(); 12].map(|()| model.create(class("Person")));
        for _ in 0..links {
            model.push_one_side(people[rng.random_range(0..12)], children, people[rng.random_range(0..12)]);
        }
        for rule in &rules {
            let (plans, evaluator) =
                ([environment.compile(rule), environment.compile_plainly(rule)], Evaluator::new(&model));
            for person in people {
                assert_eq!(evaluator.evaluate(&plans[0], person), evaluator.evaluate(&plans[1], person));
            }
        }
    }
}
