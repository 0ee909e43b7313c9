use super::*;

fn chain(depth: usize) -> String {
    net(&format!("<main>{}{}</main>", "<parts>".repeat(depth), "</parts>".repeat(depth)))
}

fn with_entities(declarations: &str, content: &str) -> Result<Loaded> {
    read(format!("<!DOCTYPE Net [{declarations}]>{}", net(content)))
}

#[test]
fn a_deep_chain_is_read_named_and_written() {
    let model = read(chain(20_000)).unwrap().model;
    let last = model.objects().last().unwrap();
    let fragment = Fragments::new(&model).of(last);
    assert_eq!(fragment, format!("//@main{}", "/@parts.0".repeat(20_000)));
    assert_eq!(find(&read(write(&model)).unwrap().model, &fragment), Some(last));
}

#[test]
fn deeper_nesting_is_refused() {
    assert_says(&read(chain(100_000)).unwrap_err(), "nest deeper than the limit of 100000");
}

#[test]
fn entities_that_multiply_are_refused() {
    for seed in ["lol", ""] {
        let levels: String =
            (1..20).map(|n| format!("<!ENTITY e{n} \"{}\">", format!("&e{};", n - 1).repeat(10))).collect();
        for content in ["<nodes name=\"&e19;\"/>", "<nodes><name>&e19;</name></nodes>"] {
            let error = with_entities(&format!("<!ENTITY e0 \"{seed}\">{levels}"), content).unwrap_err();
            assert_says(&error, "entities expand to more than the limit");
        }
    }
}

#[test]
fn the_allowance_for_entities_is_for_the_whole_file() {
    let error =
        with_entities(&format!("<!ENTITY e \"{}\">", "x".repeat(100_000)), &"<nodes name=\"&e;\"/>".repeat(200));
    assert_says(&error.unwrap_err(), "entities expand to more than the limit");
}

#[test]
fn an_entity_that_holds_itself_is_refused() {
    assert_says(
        &with_entities("<!ENTITY a \"&b;\"><!ENTITY b \"&a;\">", "<nodes name=\"&a;\"/>").unwrap_err(),
        "model.xmi:2:",
    );
}

#[test]
fn an_external_entity_is_not_read() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let declaration = format!("<!ENTITY e SYSTEM \"file://{}\">", file.path().display());
    let error = with_entities(&declaration, "<nodes><name>&e;</name></nodes>").unwrap_err();
    assert_says(&error, "`&e;` is an external entity, and those are never read");
}

#[test]
fn an_external_dtd_is_passed_over() {
    assert!(read(format!("<!DOCTYPE Net SYSTEM \"missing.dtd\">{}", net(""))).is_ok());
}

#[test]
fn a_number_that_would_fill_the_memory_is_refused() {
    assert_says(&read(net("<nodes money=\"1e2000000000\"/>")).unwrap_err(), "not a value of `EBigDecimal`");
}

/// Characters of every width, line ends and tags fall on the edges of the chunks.
#[test]
fn places_are_right_across_chunks() {
    let line = "<nodes name=\"é€𝄞\"/><nodes/>\r\n";
    let text = net(&line.repeat(9_000));
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect();
    for bytes in [text.into_bytes(), utf16] {
        let model = read(bytes).unwrap().model;
        let places = model.objects().skip(1).map(|object| (model.position(object).line, model.position(object).column));
        assert!(places.eq((2..9_002).flat_map(|line| [(line, 1), (line, 20)])));
    }
}

#[test]
fn a_byte_of_another_encoding_is_refused_at_its_place() {
    let bytes: Vec<u8> = net("<nodes/>\n<nodes name=\"é\"/>").chars().map(|c| c as u8).collect();
    assert_says(&read(&bytes).unwrap_err(), "model.xmi:3:14: error: a byte here is not valid UTF-8");
    let declared = [b"<?xml version=\"1.0\" encoding=\"ASCII\"?>", &bytes[..]].concat();
    assert_says(&read(declared).unwrap_err(), "model.xmi:3:14: error: a byte here is not valid ASCII");
}

#[test]
fn a_hierarchy_whose_layout_would_fill_the_memory_is_refused() {
    let features = "<eStructuralFeatures xsi:type='ecore:EAttribute'/>".repeat(5_000);
    let subclasses = "<eClassifiers xsi:type='ecore:EClass' eSuperTypes='#//Base'/>".repeat(5_000);
    let text = format!(
        "<ecore:EPackage xmlns:ecore='http://www.eclipse.org/emf/2002/Ecore'>
        <eClassifiers xsi:type='ecore:EClass' name='Base'>{features}</eClassifiers>{subclasses}</ecore:EPackage>"
    );
    assert_says(&metamodel_from_text(&text).unwrap_err(), "inherit more supertypes and features than the limit");
}

#[test]
fn a_file_that_is_no_xml_is_called_what_it_is() {
    let files: [(&[u8], &str); 4] = [
        (b"PK\x03\x04", "a ZIP archive"),
        (b"\x89emf\n\r\x1a\n", "in EMF's binary format"),
        (b"version https://git-lfs.github.com/spec/v1", "a pointer of Git LFS"),
        ("\u{feff}\u{feff}<a/>".as_bytes(), "not XML"),
    ];
    for (bytes, what) in files {
        assert_says(&read(bytes).unwrap_err(), &format!("model.xmi:1:1: error: this file is {what}"));
    }
}
