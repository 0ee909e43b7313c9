//! Damaged expressions and documents must end in a value or an error, never in a panic or a hang.

use std::time::{Duration, Instant};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{WORLD, corpus, fixture, rounds};
use crate::ocl::{Document, Evaluator, Linked, Source};

#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "(", ")", "{", "}", "[", "]", "'", "\\", "|", ";", ":", "::", ",", ".", "->", "?.", "..", "*", "-", "--", "/*", "_",
    "\u{e9}", "\u{1f600}", "\r", "\n", "\0", " null ", " invalid ", " self ", " let x = ", " in ", " if ", " not ",
    " inv ", " def: ", " static ", " context ", " package ", " endpackage ", " import ", " body: ", "@pre",
    "99999999999999999999", "1e999", "Set", "Tuple", "OclAny", "->iterate(x; y = ", "->closure(", ".oclType()",
];

fn damage(rng: &mut ChaCha8Rng, text: &str, others: &[String]) -> String {
    let cut = |rng: &mut ChaCha8Rng, text: &str| {
        let starts: Vec<_> =
            text.match_indices(|c: char| !c.is_alphanumeric()).map(|(at, _)| at).chain([0, text.len()]).collect();
        let (a, b) = (*starts.choose(rng).unwrap(), *starts.choose(rng).unwrap());
        a.min(b)..a.max(b)
    };
    let mut text = text.to_string();
    for _ in 0..rng.random_range(1..3) {
        let (range, other) = (cut(rng, &text), others.choose(rng).unwrap());
        match rng.random_range(0..5) {
            0 => text.replace_range(range, ""),
            1 => text.insert_str(range.start, FRAGMENTS.choose(rng).unwrap()),
            2 => text.insert_str(range.end, &text.clone()[range]),
            3 => text.replace_range(..range.start, &format!("({other})")),
            _ => text.replace_range(range, &other[cut(rng, other)]),
        }
    }
    text
}

#[test]
fn damaged_expressions() {
    let ((environment, model), cases) = (&*WORLD, corpus::cases());
    let texts: Vec<_> = cases.iter().map(|case| case.text.clone()).collect();
    let (mut rng, mut evaluated) = (ChaCha8Rng::seed_from_u64(1), 0);
    for case in cases.iter().cycle().take(rounds(5000)) {
        let (text, context) = (damage(&mut rng, &case.text, &texts), model.class_of(case.object));
        let Ok(expr) = environment.parse(context, &text) else { continue };
        let printed = environment.print(context, &expr);
        let again =
            environment.parse(context, &printed).unwrap_or_else(|error| panic!("{text} printed as {printed}: {error}"));
        let values = [environment.compile(&expr), environment.compile_plainly(&again)].map(|compiled| {
            Evaluator::new(model)
                .with_deadline(Instant::now() + Duration::from_secs(1))
                .evaluate(&compiled, case.object)
        });
        if let [Ok(fast), Ok(plain)] = values {
            assert_eq!(fast, plain, "{text} printed as {printed}");
            evaluated += 1;
        }
    }
    assert!(evaluated > 200);
}

#[test]
fn damaged_documents() {
    let folders = std::fs::read_dir(fixture("documents")).unwrap();
    let mut texts: Vec<_> =
        folders.filter_map(|folder| std::fs::read_to_string(folder.unwrap().path().join("rules.ocl")).ok()).collect();
    texts.sort();
    let mut rng = ChaCha8Rng::seed_from_u64(2);
    for text in texts.iter().cycle().take(rounds(600)) {
        let document = Document::parse(Source::file("rules.ocl", damage(&mut rng, text, &texts)));
        let (mut environment, mut diagnostics) = (WORLD.0.clone(), document.errors.clone());
        for checked in environment
            .admit(&[Linked { document: &document, imports: Vec::new(), visible: Vec::new() }], &mut diagnostics)
        {
            assert!(document.source.text().get(checked.clause.body_span.clone()).is_some());
            match checked.invariant {
                Ok(invariant) => drop(environment.compile(&invariant.body)),
                Err(error) => diagnostics.push(error),
            }
        }
        assert!(
            diagnostics.iter().all(|one| one.place.as_ref().is_some_and(|place| place.line().is_some())),
            "{diagnostics:?}"
        );
    }
}
