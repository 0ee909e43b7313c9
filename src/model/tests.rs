use std::sync::Arc;

use proptest::prelude::*;

use super::*;
use crate::ecore::{
    Class, ClassId, Classifier, DataType, Feature, FeatureId, Metamodel, Multiplicity, Package, Scalar,
};

/// `Node` has a reference of every sort. `Both` inherits from `Other` first, so its slots differ from those of `Node`.
fn metamodel() -> Arc<Metamodel> {
    let mut meta = Metamodel::default();
    let package = meta.add_package(Package::default());
    let number = Classifier::Data(meta.add_data_type(DataType { package, ..DataType::default() }));
    let [node, other] = [(); 2].map(|()| meta.add_class(Class { package, ..Class::default() }));
    meta.add_class(Class { package, supertypes: vec![other, node], ..Class::default() });
    for owner in [node, other] {
        meta.add_feature(Feature { default: Scalar::Real(0.5), ..Feature::new(owner, "size", number) });
    }
    let (one, many) = (Multiplicity::OPTIONAL, Multiplicity::MANY);
    let mut add = |owner, target, multiplicity, containment| {
        meta.add_feature(Feature { multiplicity, containment, ..Feature::new(owner, "", Classifier::Class(target)) })
    };
    add(node, other, many, false);
    add(other, node, many, true);
    let pairs = [(many, one, true), (many, many, false), (one, one, false), (one, many, false)]
        .map(|(there, back, containment)| (add(node, node, there, containment), add(node, node, back, false)));
    for (there, back) in pairs {
        (meta[there].opposite, meta[back].opposite) = (Some(back), Some(there));
    }
    meta.seal();
    Arc::new(meta)
}

fn apply(model: &mut Model, (kind, a, b, c): (u8, usize, usize, usize)) {
    let meta = model.metamodel().clone();
    let objects: Vec<_> = model.objects().collect();
    if kind == 0 || objects.is_empty() {
        model.create(ClassId::new(a % 3));
        return;
    }
    let (object, target) = (objects[a % objects.len()], objects[b % objects.len()]);
    let layout = meta.layout(model.class_of(object));
    let reference = layout.references[c % layout.references.len()];
    let cyclic = meta[reference].containment && model.ancestry(object).any(|above| above == target)
        || meta.is_container(reference) && model.ancestry(target).any(|above| above == object);
    let fits = model.is_kind_of(target, meta[reference].ty.class().unwrap());
    match kind {
        1 if c % 4 == 0 => model.delete(object),
        1 => model.retype(object, ClassId::new(b % 3)),
        2 => model.set(object, layout.attributes[c % layout.attributes.len()], Datum::Int(b as i64)),
        3 if fits => model.unlink(object, reference, target),
        _ if fits && !cyclic && !model.targets(object, reference).contains(&target) => {
            model.link(object, reference, target)
        }
        _ => {}
    }
}

fn snapshot(model: &Model) -> String {
    let meta = model.metamodel();
    let describe = |object| {
        let layout = meta.layout(model.class_of(object));
        let values: Vec<_> = layout.attributes.iter().map(|&attribute| model.value(object, attribute)).collect();
        let targets: Vec<_> = layout.references.iter().map(|&reference| model.targets(object, reference)).collect();
        format!("{object:?} {:?} {:?} {values:?} {targets:?}\n", model.class_of(object), model.container(object))
    };
    meta.classes().flat_map(|class| model.extent(class)).copied().map(describe).collect()
}

fn assert_consistent(model: &Model) {
    let meta = model.metamodel();
    let holds = |object, reference: FeatureId, target| model.targets(object, reference).contains(&target);
    assert_eq!(meta.classes().map(|class| model.extent(class).len()).sum::<usize>(), model.objects().count());
    for object in model.objects() {
        assert!(model.container(object).is_none_or(|(container, containment)| holds(container, containment, object)));
        for &reference in &meta.layout(model.class_of(object)).references {
            let declared = &meta[reference];
            assert!(declared.multiplicity.admits(model.count(object, reference)));
            for &target in model.targets(object, reference) {
                assert!(model.exists(target) && model.is_kind_of(target, declared.ty.class().unwrap()));
                assert!(declared.opposite.is_none_or(|opposite| holds(target, opposite, object)));
                assert!(!declared.containment || model.container(target) == Some((object, reference)));
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn edits_keep_the_graph_consistent_and_rollback_restores_it(
        edits in prop::collection::vec((0..10u8, any::<usize>(), any::<usize>(), any::<usize>()), 0..200)
    ) {
        let mut model = Model::new(metamodel(), "model.xmi");
        let (kept, undone) = edits.split_at(edits.len() / 2);
        kept.iter().for_each(|&edit| apply(&mut model, edit));
        let (before, checkpoint) = (snapshot(&model), model.checkpoint());
        for &edit in undone {
            apply(&mut model, edit);
            assert_consistent(&model);
        }
        model.rollback(checkpoint);
        prop_assert_eq!(snapshot(&model), before);
    }
}
