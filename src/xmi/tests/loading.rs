use super::*;

/// A package with the class `Root`, which has the given XML attributes, and a feature that tells it apart.
fn ecore(uri: &str, feature: &str, class_attributes: &str) -> String {
    format!(
        r#"<ecore:EPackage xmlns:ecore="http://www.eclipse.org/emf/2002/Ecore" name="p" nsURI="{uri}">
          <eClassifiers xsi:type="ecore:EClass" name="Root" {class_attributes}>
            <eStructuralFeatures xsi:type="ecore:EAttribute" name="{feature}"/>
          </eClassifiers></ecore:EPackage>"#
    )
}

fn root(attributes: &str) -> String {
    format!("<p:Root xmlns:p=\"urn:p\" {attributes}/>")
}

fn supplied(files: &[(&str, String)]) -> Loader {
    let mut loader = Loader::new();
    files.iter().for_each(|(path, text)| loader.supply(path, text));
    loader
}

#[test]
fn a_shared_namespace_goes_by_location_and_then_by_folder() {
    let files = [
        ("v1/p.ecore", ecore("urn:p", "old", "")),
        ("v2/p.ecore", ecore("urn:p", "new", "")),
        ("v1/models/a.xmi", root("old='x'")),
        ("v2/models/b.xmi", root("new='x'")),
        ("v2/models/c.xmi", root("old='x' xsi:schemaLocation='urn:p ../../v1/p.ecore'")),
    ];
    let (metamodels, models) = ([files[0].0, files[1].0], [files[2].0, files[3].0, files[4].0]);
    let (mut given, mut offered) = (supplied(&files), supplied(&files));
    given.load_metamodels(&metamodels);
    offered.offer(&metamodels);
    for mut loader in [given, offered] {
        for loaded in loader.load_models(&models) {
            assert!(Arc::ptr_eq(loaded.unwrap().model.metamodel(), loader.metamodel()));
        }
    }
}

#[test]
fn a_located_metamodel_does_not_displace_another_location() {
    let mut loader = supplied(&[
        ("old.ecore", ecore("urn:p", "old", "")),
        ("new.ecore", ecore("urn:p", "new", "")),
        ("a.xmi", root("old='x' xsi:schemaLocation='urn:p old.ecore'")),
        ("b.xmi", root("new='x' xsi:schemaLocation='urn:p new.ecore'")),
    ]);
    loader.load_model("a.xmi").unwrap();
    loader.load_model("b.xmi").unwrap();
}

#[test]
fn a_broken_metamodel_spoils_no_other() {
    let mut loader = supplied(&[
        ("broken.ecore", ecore("urn:broken", "a", "eSuperTypes='base.ecore#//Root #//Gone'")),
        ("p.ecore", ecore("urn:p", "b", "eSuperTypes='urn:base#//Root'")),
        ("base.ecore", ecore("urn:base", "inherited", "")),
        ("model.xmi", root("inherited='x'")),
    ]);
    let loaded = loader.load_metamodels(&["broken.ecore", "p.ecore", "base.ecore"]);
    assert_says(loaded[0].as_ref().unwrap_err(), "broken.ecore:2:");
    assert_eq!(loaded[1..].iter().map(|packages| packages.as_ref().unwrap().len()).collect::<Vec<_>>(), [1, 1]);
    loader.load_model("model.xmi").unwrap();
}

#[test]
fn a_metamodel_loads_without_a_file_that_is_missing() {
    let mut loader = supplied(&[("p.ecore", ecore("urn:p", "a", "eSuperTypes='gone.ecore#//Root'"))]);
    loader.load_metamodel("p.ecore").unwrap();
    assert_says(&loader.take_warnings()[0], "warning: `eSuperTypes` refers to `gone.ecore`");
}

#[test]
fn an_import_of_a_copy_means_the_loaded_metamodel() {
    let mut loader = supplied(&[("p.ecore", ecore("urn:p", "a", "")), ("copy.ecore", ecore("urn:p", "a", ""))]);
    let packages = loader.load_metamodel("p.ecore").unwrap();
    for uri in ["copy.ecore", "p.ecore#/", "urn:p"] {
        assert_eq!(loader.import(uri, Path::new("rules.ocl")).unwrap(), packages);
    }
}

#[test]
fn files_are_told_apart_by_their_roots() {
    let diagram = "<n:Diagram xmlns:n='http://www.eclipse.org/gmf/runtime/1.0.2/notation'/>";
    let kind = |text: &str| {
        let mut loader = loader_of(NET).unwrap();
        loader.supply("file", text);
        loader.classify("file")
    };
    assert_eq!(kind(NET), Ok(Kind::Metamodel));
    assert_eq!(kind(&net("<broken")), Ok(Kind::Model));
    assert_eq!(kind(&format!("<xmi:XMI>{diagram}{}</xmi:XMI>", net(""))), Ok(Kind::Model));
    assert_eq!(kind(diagram), Ok(Kind::Diagram));
    assert!(matches!(kind("<project/>"), Ok(Kind::Foreign(_))));
    assert_eq!(kind("# Notes"), Ok(Kind::NotXml));
    assert!(kind("<?xml version='1.0'?><p:Net").is_err());
}

#[test]
fn what_emf_would_drop_is_warned_of_once() {
    let warnings = |content: &str| read(net(content)).unwrap().warnings;
    let [one_sided] = &warnings(r#"<nodes/><nodes parent="//@nodes.0"/><nodes parent="//@nodes.0"/>"#)[..] else {
        panic!()
    };
    assert_says(one_sided, "model.xmi:2:9: warning: EMF drops this link, which only `Node.parent` states (and 1 more");
    assert_says(&warnings(r#"<nodes peers="//@nodes.1"/><nodes/>"#)[0], "EMF refuses this file");
    assert_says(&warnings(r#"<nodes xmi:id="a:b" next="a:b"/>"#)[0], "because of its colon");
    assert_says(&warnings(r#"<nodes when="2021-03-04 05:06"/>"#)[0], "the end of the date");
    assert_eq!(warnings(r##"<nodes xmi:id="a:b" kids="//@nodes.1"/><nodes next="#a:b"/>"##), []);
}

#[test]
fn a_target_of_the_wrong_class_is_kept_from_rules() {
    assert_says(&read(net(r#"<nodes links="//@hubs.0"/><hubs/>"#)).unwrap_err(), "takes an object of class `Node`");
}

#[test]
fn a_file_cannot_contain_itself() {
    assert_says(
        &read(r##"<p:Node xmlns:p="http://example.org/p"><parts href="#/"/></p:Node>"##).unwrap_err(),
        "cannot contain",
    );
}

#[test]
fn projects_are_found_by_their_names_and_registrations() {
    let workspace = tempfile::tempdir().unwrap();
    let files = [
        ("app/.project", "<projectDescription><name>org.app</name></projectDescription>".into()),
        ("libs/checkout/.project", "<projectDescription><name>org.base</name></projectDescription>".into()),
        ("libs/checkout/META-INF/MANIFEST.MF", "Bundle-SymbolicName: org.bu\r\n ndle;singleton:=true\r\n".into()),
        (
            "libs/checkout/plugin.xml",
            "<plugin><extension><package uri='urn:base' genModel='base.genmodel'/></extension></plugin>".into(),
        ),
        ("libs/checkout/base.genmodel", "<GenModel><genPackages ecorePackage='base.ecore#/'/></GenModel>".into()),
        ("libs/checkout/base.ecore", ecore("urn:base", "a", "")),
    ];
    for (path, text) in &files {
        crate::atomic::write(&workspace.path().join(path), text.as_bytes()).unwrap();
    }
    let (from, base) =
        (workspace.path().join("app/model/app.ecore"), workspace.path().join("libs/checkout/base.ecore"));
    let uris = [
        "platform:/resource/org.base/base.ecore",
        "platform:/plugin/org.bundle/base.ecore",
        "../../org.base/base.ecore",
        "urn:base",
    ];
    for uri in uris {
        assert_eq!(Loader::new().locate(uri, &from).as_ref(), Some(&base), "{uri}");
    }
    assert_eq!(Loader::new().locate("http://example.org/base.ecore", &from), None);
}

/// Found by fuzzing: the misfit became its own container, and its path had no end.
#[test]
fn a_file_cannot_contain_itself_as_a_misfit_either() {
    let mut loader = loader_of(NET).unwrap();
    loader.supply("model.xmi", net(r##"<nodes href="#/"/>"##));
    assert_says(&loader.dump(Path::new("model.xmi"), &[]).unwrap_err(), "cannot contain");
}
