//! Parameters as shaders declare and read them.

use framefan::{Parameter, ParameterKind as Kind};

/// A zero of a GLSL or WGSL type, or `None` if parameters cannot have that type.
pub(super) fn of_type(name: &str, type_name: &str) -> Option<Parameter> {
    let (kind, components) = match type_name {
        "float" | "f32" => (Kind::Number, 1),
        "int" | "i32" => (Kind::Integer, 1),
        "bool" => (Kind::Toggle, 1),
        vector => {
            let (prefix, rest) = vector.split_once("vec")?;
            let kind = match (prefix, rest.get(1..)?) {
                ("", "" | "f" | "<f32>") => Kind::Number,
                ("i", "") | ("", "i" | "<i32>") => Kind::Integer,
                _ => return None,
            };
            (kind, rest[..1].parse().ok().filter(|count| (2..=4).contains(count))?)
        }
    };
    Some(Parameter::new(name, kind, vec![0.0; components]))
}

/// Its sixteen bytes of the uniform buffer.
pub(super) fn bits(parameter: &Parameter) -> [u32; 4] {
    std::array::from_fn(|index| match (parameter.kind, parameter.value.get(index).copied().unwrap_or(0.0)) {
        (Kind::Integer, value) => (value as i32).cast_unsigned(),
        (Kind::Toggle, value) => (value != 0.0).into(),
        (_, value) => (value as f32).to_bits(),
    })
}
