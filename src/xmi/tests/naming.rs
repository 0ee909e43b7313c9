use super::*;

/// An id may be repeated, or hidden by an `xmi:id`, but a path always leads back to its object.
#[test]
fn every_object_is_found_by_its_fragments() {
    for case in cases() {
        for path in case.models.iter().chain(&case.metamodels) {
            let Ok(Loaded { model, .. }) = case.loader().load_model(path) else { continue };
            let fragments = Fragments::new(&model);
            for object in model.own_objects() {
                let (positional, named) = (fragments.positional(object), fragments.of(object));
                assert_eq!(find(&model, &positional), Some(object), "{positional} in {}", path.display());
                let found = find(&model, &named).unwrap();
                assert!(found == object || !named.starts_with('/') && fragments.of(found) == named, "{named}");
            }
        }
    }
}

fn fragments_of(case: &str, file: &str) -> Vec<String> {
    let case = cases().into_iter().find(|found| found.folder.ends_with(case)).unwrap();
    let model = case.loader().load_model(case.folder.join(file)).unwrap().model;
    model.own_objects().map(|object| Fragments::new(&model).of(object)).collect()
}

#[test]
fn fragments_are_spelt_as_emf_wrote_them_in_the_cases() {
    assert!(
        fragments_of("path-by-keys", "model.xmi")
            .contains(&"//@aisles[name='fruit']/@items[name='a%2Fb',size='1']".into())
    );
    for expected in ["//Note/show.1/width", "//Note/%doc%"] {
        assert!(fragments_of("path-by-name", "notes.ecore").contains(&expected.into()));
    }
}

#[test]
fn an_id_is_the_fragment_unless_it_is_the_default() {
    let model = read(net(r#"<nodes xmi:id="a" code="1"/><nodes code="2"/><nodes code="0"/>"#)).unwrap().model;
    let fragments: Vec<_> = model.objects().map(|object| Fragments::new(&model).of(object)).collect();
    assert_eq!(fragments, ["/", "a", "2", "//@nodes.2"]);
}

#[test]
fn duplicate_ids_name_the_first_holder() {
    let model =
        read(net(r#"<nodes xmi:id="a" code="1"/><nodes code="1"/><nodes xmi:id="a"/><nodes/><nodes/>"#)).unwrap().model;
    let duplicate =
        |id: &str, object| DuplicateId { id: id.into(), first: ObjectId::new(1), object: ObjectId::new(object) };
    assert_eq!(duplicate_ids(&model), [duplicate("1", 2), duplicate("a", 3)]);
}

#[test]
fn a_diagram_among_the_roots_keeps_its_number() {
    let text = r#"<xmi:XMI xmlns:p="http://example.org/p" xmlns:n="http://www.eclipse.org/gmf/runtime/1.0.2/notation">
        <n:Diagram><children/></n:Diagram><p:Net><nodes next="/1/@nodes.0"/></p:Net></xmi:XMI>"#;
    let model = read(text).unwrap().model;
    assert_eq!(Fragments::new(&model).of(ObjectId::new(1)), "/1/@nodes.0");
    assert!(write(&model).contains(r#"<nodes next="//@nodes.0"/>"#));
}
