//! A metamodel, a zero byte and a model. Each is refused with a place, or can be checked, shown and written.

#![no_main]

use std::path::Path;

use wellform::xmi::{self, Dump, Fragments, Loader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (paths, mut loader) = (["/nowhere/p.ecore", "/nowhere/m.xmi"].map(Path::new), Loader::new());
    paths.iter().zip(bytes.splitn(2, |&byte| byte == 0)).for_each(|(path, bytes)| loader.supply(path, bytes));
    let _ = loader.load_metamodel(paths[0]);
    for path in paths {
        match loader.load_model(path) {
            Ok(xmi::Loaded { model, .. }) => {
                let fragments = Fragments::new(&model);
                model.own_objects().for_each(|object| drop(fragments.of(object)));
                wellform::validate::structure(&model);
                xmi::write(&model);
            }
            Err(error) => assert!(error.place.is_some(), "{error}"),
        }
    }
    loader.dump(paths[1], &[]).iter().flat_map(Dump::objects).for_each(drop);
});
