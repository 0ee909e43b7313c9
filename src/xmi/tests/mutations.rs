//! Seeded fuzzing: a damaged file is refused with a place, or gives a model that holds together.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::*;

/// Set `WELLFORM_FUZZ_ROUNDS` for a longer run.
const ROUNDS_PER_CASE: u64 = 4;

const PIECES: [&str; 24] = [
    "",
    "#",
    "/",
    "-1",
    "-2",
    "true",
    "0",
    "&",
    "&#0;",
    "<",
    "\"",
    "é",
    "%",
    ":",
    "//@",
    "[",
    "]]>",
    "<!--",
    "#/",
    "\r",
    " href=\"#/\"",
    " containment=\"true\"",
    " upperBound=\"-1\"",
    " xsi:nil=\"true\"",
];

/// Most changes swap whole values, attributes or lines, which keeps the XML sound and reaches the later stages.
fn mutate(bytes: &mut Vec<u8>, rng: &mut ChaCha8Rng) {
    let separator = *b"\"\"\"  \n\n/e".choose(rng).unwrap();
    let mut parts: Vec<&[u8]> = bytes.split(|&byte| byte == separator).collect();
    let at = rng.random_range(0..parts.len());
    let other = (rng.random_range(0..parts.len()) & !1 | at & 1).min(parts.len() - 1);
    match rng.random_range(0..6) {
        0 => drop(parts.remove(at)),
        1 => parts.insert(at, parts[other]),
        2 => parts.insert(at, PIECES.choose(rng).unwrap().as_bytes()),
        3 => parts[at] = PIECES.choose(rng).unwrap().as_bytes(),
        _ => parts[at] = parts[other],
    }
    *bytes = parts.join(&separator);
}

fn assert_sound(model: &Model) {
    let (meta, fragments) = (model.metamodel(), Fragments::new(model));
    for object in model.objects() {
        assert!(model.ancestry(object).take(model.id_limit() + 1).count() <= model.id_limit());
        fragments.of(object);
        for &reference in &meta.layout(model.class_of(object)).references {
            let (declared, targets) = (&meta[reference], model.targets(object, reference));
            assert!(declared.is_many() || targets.len() <= 1);
            for &target in targets {
                assert!(model.exists(target) && model.is_kind_of(target, declared.ty.class().unwrap()));
                assert!(!declared.containment || model.container(target) == Some((object, reference)));
                assert!(declared.opposite.is_none_or(|back| model.targets(target, back).contains(&object)));
            }
        }
    }
    duplicate_ids(model);
    write(model);
}

#[test]
fn damaged_files_never_panic() {
    let rounds = std::env::var("WELLFORM_FUZZ_ROUNDS").map_or(ROUNDS_PER_CASE, |rounds| rounds.parse().unwrap());
    for case in cases() {
        let paths: Vec<_> = case.metamodels.iter().chain(&case.models).collect();
        for seed in 0..rounds {
            let (mut rng, mut loader) = (ChaCha8Rng::seed_from_u64(seed), Loader::new());
            for path in &paths {
                let mut bytes = fs::read(path).unwrap();
                (0..rng.random_range(0..3)).for_each(|_| mutate(&mut bytes, &mut rng));
                loader.supply(path, bytes);
            }
            let attempt = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| {
                loader.load_metamodels(&case.metamodels);
                for path in &paths {
                    match loader.load_model(path) {
                        Ok(loaded) => assert_sound(&loaded.model),
                        Err(error) => assert!(error.place.is_some()),
                    }
                    loader.dump(path, &[]).iter().flat_map(Dump::objects).for_each(drop);
                }
            }));
            assert!(attempt.is_ok(), "seed {seed} of {}", case.folder.display());
        }
    }
}
