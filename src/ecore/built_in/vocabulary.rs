//! The ids of the built-in elements that code refers to.

use std::sync::LazyLock;

use crate::ecore::{ClassId, Classifier, DataTypeId, FeatureId, Metamodel, PackageId};

macro_rules! vocabulary {
    (
        data { $($data:ident = $data_name:literal),* }
        $($class:ident = $class_name:literal { $($feature:ident = $feature_name:literal),* })*
    ) => {
        /// Ecore's own elements, whose ids are the same in every loaded metamodel.
        #[derive(Debug)]
        pub struct Vocabulary {
            /// The Ecore package.
            pub package: PackageId,
            /// The XMLType package.
            pub xml_type_package: PackageId,
            $(#[doc = $data_name] pub $data: DataTypeId,)*
            $(
                #[doc = $class_name] pub $class: ClassId,
                $(#[doc = concat!($class_name, ".", $feature_name)] pub $feature: FeatureId,)*
            )*
        }

        fn look_up(meta: &Metamodel) -> Option<Vocabulary> {
            let named = |name| meta.packages().find_map(|package| meta.classifier_named(package, name));
            $(let $class = named($class_name).and_then(Classifier::class)?;)*
            Some(Vocabulary {
                package: PackageId::new(0),
                xml_type_package: PackageId::new(1),
                $($data: named($data_name)?.data_type()?,)*
                $($class, $($feature: meta.feature_named($class, $feature_name)?,)*)*
            })
        }
    };
}

vocabulary! {
    data { e_string = "EString", e_java_object = "EJavaObject", e_feature_map_entry = "EFeatureMapEntry" }
    e_object = "EObject" {}
    e_model_element = "EModelElement" { annotations = "eAnnotations" }
    e_annotation = "EAnnotation" { source = "source", details = "details", references = "references" }
    e_detail = "EStringToStringMapEntry" { key = "key", value = "value" }
    e_named_element = "ENamedElement" { name = "name" }
    e_package = "EPackage" {
        ns_uri = "nsURI", ns_prefix = "nsPrefix", classifiers = "eClassifiers", subpackages = "eSubpackages"
    }
    e_classifier = "EClassifier" {
        instance_class_name = "instanceClassName", instance_type_name = "instanceTypeName",
        type_parameters = "eTypeParameters"
    }
    e_class = "EClass" {
        is_abstract = "abstract", interface = "interface", supertypes = "eSuperTypes",
        generic_supertypes = "eGenericSuperTypes", features = "eStructuralFeatures", operations = "eOperations"
    }
    e_data_type = "EDataType" { serializable = "serializable" }
    e_enum = "EEnum" { literals = "eLiterals" }
    e_enum_literal = "EEnumLiteral" { literal = "literal", literal_value = "value" }
    e_typed_element = "ETypedElement" {
        ordered = "ordered", unique = "unique", lower_bound = "lowerBound", upper_bound = "upperBound",
        ty = "eType", generic_type = "eGenericType"
    }
    e_structural_feature = "EStructuralFeature" {
        changeable = "changeable", transient = "transient", derived = "derived", unsettable = "unsettable",
        default_value_literal = "defaultValueLiteral"
    }
    e_attribute = "EAttribute" { is_id = "iD" }
    e_reference = "EReference" { containment = "containment", opposite = "eOpposite", keys = "eKeys" }
    e_operation = "EOperation" {
        parameters = "eParameters", exceptions = "eExceptions", generic_exceptions = "eGenericExceptions"
    }
    e_parameter = "EParameter" {}
    e_generic_type = "EGenericType" {
        classifier = "eClassifier", type_parameter = "eTypeParameter", type_arguments = "eTypeArguments"
    }
    e_type_parameter = "ETypeParameter" { bounds = "eBounds" }
    any_type = "AnyType" {}
    simple_any_type = "SimpleAnyType" { instance_type = "instanceType" }
}

/// The ids of Ecore's own elements.
pub fn vocabulary() -> &'static Vocabulary {
    static VOCABULARY: LazyLock<Vocabulary> =
        LazyLock::new(|| look_up(Metamodel::built_in()).expect("every word is declared in packages.txt"));
    &VOCABULARY
}
