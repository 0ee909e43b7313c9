//! Random expressions: the fast plan against the plain one, and printing against parsing.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{WORLD, class, rounds};
use crate::ocl::{Evaluator, Expr};

/// For each sort, its leaves and then its other forms. `$X` is a term of sort X, and `%` declares a person, which `#` reads.
#[rustfmt::skip]
const GRAMMAR: &[(char, &[&str], &[&str])] = &[
    ('P', &["self", "#", "#", "#", "#.spouse", "self.spouse"], &[
        "$P.spouse", "$C->any(% | $B)", "$O->first()", "$O->last()", "$O->at($I)", "$P.oclAsType(Employee).boss",
        "(if $B then $P else $P endif)", "$P?.spouse",
    ]),
    ('O', &["#.children", "self.children", "self.oclContainer().oclAsType(World).people"], &[
        "$O->select(% | $B)", "$O->excluding($P)", "$O.children", "$O.spouse", "$O->closure(% | #.children)",
        "$C->sortedBy(% | $I)", "$O->asOrderedSet()", "$O->including($P)",
    ]),
    ('C', &["Person.allInstances()", "Person.allInstances()", "Employee.allInstances()", "#.friends", "self.friends"], &[
        "$O", "$O", "$C->select(% | $B)", "$C->reject(% | $B)", "$C->excluding($P)", "$C->excludingAll($C)", "$C.friends",
        "($C->asSet() - Set{$P})", "$C->collect(% | $C)", "$C->collect(% | $P)", "$C->selectByKind(Employee)",
        "$C->selectByType(Person)", "$C->closure(% | $C)", "$C->closure(% | #.spouse)", "$C->closure(% | #.friends)",
        "$C->union($C)", "$C->intersection($C)", "$P->asSet()", "$P.descendants", "$P.Person[friends]",
    ]),
    ('I', &["0", "1", "2", "30", "-1", "5000000000", "#.age", "self.age", "#.shoeSize", "self.shoeSize"], &[
        "$P.age", "$C->size()", "($I + $I)", "($I - $I)", "$I.div($I)", "$S.size()", "$C.age->sum()", "$C.age->count($I)",
        "$C.name->count($S)", "$O->indexOf($P)", "$C->count($P)", "$P.generation()", "$P.scores->size()",
        "$C->iterate(%; n : Integer = 0 | n + $I)",
    ]),
    ('S', &["'Ada'", "#.name", "self.name", "#.nickname", "self.nickname", "#.country", "self.country"], &[
        "$P.name", "$S.toLowerCase()", "$P.address.city", "$P.shout", "$P.label()", "($S + $S)",
    ]),
    ('B', &["# <> self", "# = #", "#.retired", "#.verified", "#.age = self.age", "#.age <> #.age", "#.country <> self.country", "self.isAdult"], &[
        "($B and $B)", "($B and $B)", "($B or $B)", "($B implies $B)", "($B implies $B)", "($B xor $B)", "not ($B)",
        "($I = $I)", "($I <> $I)", "($I < $I)", "($I >= $I)", "($S = $S)", "($S <> $S)", "($P = $P)", "($P <> null)",
        "($P.height = $P.height)", "($P.favourite = Color::blue)", "($C->size() <= 1)", "(2 = $C->size())",
        "$C->forAll(% | $B)", "$C->forAll(% | $B)", "$C->forAll(%, % | $B)", "$C->exists(% | $B)", "$C->exists(%, % | $B)",
        "$C->one(% | $B)", "$C->isUnique(% | $S)", "$C->isUnique(% | $I)", "$C->isUnique(% | #.height)", "$C->isEmpty()",
        "$C->notEmpty()", "$C->includes($P)", "$C->excludes($P)", "#.friends->includes(self)", "$C.name->excludes($S)",
        "$C->includesAll($C)", "$C->excludesAll($C)", "$P.oclIsKindOf(Employee)", "$P.oclIsUndefined()", "$S.oclIsInvalid()",
        "(if $B then $B else true endif)", "(if $B then false else $B endif)", "$P.spouse.children->isUnique(% | #.country)",
        "(let few : Collection(Person) = $C in few->exists(% | $B))", "$C->one(p | p.oclIsKindOf(Employee))",
        "$C->closure(% | #.friends)->excludes($Q)", "$P->closure(% | $P)->includes($Q)", "$C->closure(% | $C)->exists(p | p = self)",
        "$P.scores->includes($I)", "(let % : Person = $Q in $B)", "(let all : Collection(Person) = $C in all->forAll(% | all->one(% | $B)))",
    ]),
];

fn write(rng: &mut ChaCha8Rng, sort: char, depth: u32, mut variables: u32, text: &mut String) {
    let (_, leaves, forms) = GRAMMAR.iter().find(|(known, ..)| *known == sort).unwrap();
    let mut symbols = if depth == 0 || rng.random_ratio(1, 5) { leaves } else { forms }.choose(rng).unwrap().chars();
    while let Some(symbol) = symbols.next() {
        match symbol {
            // `Q` is a person that does not see the variable that is being declared.
            '$' => match symbols.next().unwrap() {
                'Q' => write(rng, 'P', depth - 1, variables - 1, text),
                sort => write(rng, sort, depth - 1, variables, text),
            },
            '%' => {
                variables += 1;
                *text += &format!("v{variables}");
            }
            '#' if variables == 0 => *text += "self",
            '#' => {
                *text += &format!("v{}", variables - rng.random_range(0..variables).min(rng.random_range(0..variables)))
            }
            _ => text.push(symbol),
        }
    }
}

fn expressions(seed: u64) -> impl Iterator<Item = (String, Expr)> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    (0..rounds(600)).map(move |round| {
        let mut text = String::new();
        write(&mut rng, ['B', 'B', 'C', 'I'][round % 4], 2 + round as u32 % 3, 0, &mut text);
        let expr = WORLD.0.parse(class("Person"), &text).unwrap_or_else(|error| panic!("{text}: {error}"));
        (text, expr)
    })
}

#[test]
fn fast_paths_give_what_the_plain_plan_gives() {
    let (environment, model) = &*WORLD;
    for (text, expr) in expressions(1) {
        let (fast, plain) = (environment.compile(&expr), environment.compile_plainly(&expr));
        // One evaluator serves all objects, so that its indexes and kept results come into play.
        let evaluator = Evaluator::new(model);
        for object in model.instances(class("Person")) {
            let wanted = Evaluator::new(model).evaluate(&plain, object).unwrap();
            assert_eq!(evaluator.evaluate(&fast, object).unwrap(), wanted, "{text} on {object:?}");
            assert_eq!(evaluator.test(&fast, object).unwrap(), wanted.truth(), "{text} on {object:?}");
        }
    }
}

#[test]
fn printing_and_parsing_gives_an_equal_expression() {
    for (text, expr) in expressions(2) {
        let printed = WORLD.0.print(class("Person"), &expr);
        assert_eq!(WORLD.0.parse(class("Person"), &printed), Ok(expr), "{text} was printed as {printed}");
    }
}
