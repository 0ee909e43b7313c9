use super::*;

fn dumped(mut loader: Loader, path: &Path) -> String {
    serde_json::to_string(&loader.dump(path, &[]).unwrap().objects().collect::<Vec<_>>()).unwrap()
}

/// The writer lists children feature by feature, so objects are compared in the order of their URIs.
fn sorted(dump: String) -> Vec<serde_json::Value> {
    let mut objects: Vec<serde_json::Value> = serde_json::from_str(&dump).unwrap();
    objects.sort_by_key(|object| object["uri"].to_string());
    objects
}

#[test]
fn what_is_written_reads_the_same() {
    let mut compared = 0;
    for case in cases() {
        let path = &case.models[0];
        let Ok(Loaded { model, .. }) = case.loader().load_model(path) else { continue };
        let meta = model.metamodel();
        let has_map = |object| meta.layout(model.class_of(object)).features.iter().any(|&id| meta[id].is_map);
        // The order in a feature map is not written, nor is a generic type that says no more than `eType`.
        if model.objects().any(has_map) || case.folder.ends_with("generic-spellings") {
            continue;
        }
        let mut rewritten = case.loader();
        rewritten.supply(path, write_for(&model, path));
        assert_eq!(sorted(dumped(rewritten, path)), sorted(dumped(case.loader(), path)), "{}", path.display());
        compared += 1;
    }
    assert!(compared > 60);
}

proptest::proptest! {
    #[test]
    fn any_text_survives(name in "[\\x01-\\x7f\\x85\u{2028}é𝄞]{0,12}") {
        let mut model = read(net("<nodes/>")).unwrap().model;
        let node = ObjectId::new(1);
        let feature = model.metamodel().feature_named(model.class_of(node), "name").unwrap();
        let value = model.intern(&crate::ecore::Scalar::Text(&name));
        model.set(node, feature, value);
        let again = read(write(&model)).unwrap().model;
        assert_eq!(again.resolve(again.value(node, feature)), model.resolve(value));
    }
}

#[test]
fn a_splice_keeps_every_other_byte() {
    let text = |encoding: &str, value: &str| {
        format!("<?xml version='1.0' encoding='{encoding}'?>\r\n<a x='é'><b y='{value}'/></a>")
    };
    let latin1 = |value| text("ISO-8859-1", value).chars().map(|c| c as u8).collect::<Vec<_>>();
    let utf16 =
        |value| format!("\u{feff}{}", text("UTF-16", value)).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let utf8 = |value| format!("\u{feff}{}", text("UTF-8", value)).into_bytes();
    for encode in [&latin1 as &dyn Fn(&'static str) -> Vec<u8>, &utf16, &utf8] {
        let outline = Outline::new("a.xml", encode("ü")).unwrap();
        let element = outline.at(crate::diagnostic::Position { line: 2, column: 10 }).unwrap();
        assert_eq!(&outline.text()[element.start_tag.clone()], "<b y='ü'/>");
        assert_eq!(outline.splice(&[(element.attributes[0].span.clone(), escape("€\n"))]), encode("&#x20ac;&#xA;"));
    }
}
