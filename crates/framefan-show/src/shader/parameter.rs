//! A shader's named values.

/// What a parameter's components are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Scalar {
    Float,
    Int,
    Bool,
}

#[derive(Clone, Debug)]
pub(super) struct Parameter {
    pub name: String,
    pub scalar: Scalar,
    /// One to four components.
    pub value: Vec<f64>,
    /// Names for the values of a menu.
    pub labels: Vec<(String, f64)>,
}

impl Parameter {
    /// A zero of a GLSL or WGSL type, or `None` if parameters cannot have that type.
    pub(super) fn of_type(name: &str, type_name: &str) -> Option<Self> {
        let (scalar, components) = match type_name {
            "float" | "f32" => (Scalar::Float, 1),
            "int" | "i32" => (Scalar::Int, 1),
            "bool" => (Scalar::Bool, 1),
            vector => {
                let (kind, rest) = vector.split_once("vec")?;
                let scalar = match (kind, rest.get(1..)?) {
                    ("", "" | "f" | "<f32>") => Scalar::Float,
                    ("i", "") | ("", "i" | "<i32>") => Scalar::Int,
                    _ => return None,
                };
                (scalar, rest[..1].parse().ok().filter(|count| (2..=4).contains(count))?)
            }
        };
        Some(Self { name: name.to_owned(), scalar, value: vec![0.0; components], labels: Vec::new() })
    }

    /// Takes `0.5`, `true`, a menu's label, `1,0.5,0`, `vec3(1, 0.5, 0)` or `#ff8000`. One number
    /// fills a vector, and a colour without alpha is opaque.
    pub(super) fn set(&mut self, text: &str) -> Result<(), String> {
        let (text, count) = (text.trim(), self.value.len());
        let number = |part: &str| match part.trim().to_ascii_lowercase().as_str() {
            "true" | "on" | "yes" => Some(1.0),
            "false" | "off" | "no" => Some(0.0),
            digits => digits.trim_end_matches('f').parse().ok().filter(|value: &f64| (*value as f32).is_finite()),
        };
        let label = self.labels.iter().find(|(label, _)| label.to_lowercase() == text.to_lowercase());
        let numbers: Option<Vec<_>> = match (label, text.strip_prefix('#')) {
            (Some(&(_, value)), _) if text.parse::<f64>().is_err() => Some(vec![value]),
            (_, Some(hex)) if hex.len() >= 6 => (0..hex.len())
                .step_by(2)
                .map(|at| Some(f64::from(u8::from_str_radix(hex.get(at..at + 2)?, 16).ok()?) / 255.0))
                .collect(),
            _ => text
                .split_once('(')
                .map_or(text, |(_, inner)| inner.trim_end_matches(')'))
                .split(',')
                .map(number)
                .collect(),
        };
        let is_whole =
            |numbers: &Vec<f64>| self.scalar != Scalar::Int || numbers.iter().all(|number| number.fract() == 0.0);
        self.value = match numbers.filter(is_whole).as_deref() {
            Some(&[one]) => vec![one; count],
            Some(&[red, green, blue]) if count == 4 => vec![red, green, blue, 1.0],
            Some(all) if all.len() == count => all.to_vec(),
            _ => return Err(format!("'{text}' is no value for {}, which takes {}", self.name, self.expected())),
        };
        Ok(())
    }

    fn expected(&self) -> String {
        let labels: Vec<_> = self.labels.iter().map(|(label, _)| label.as_str()).collect();
        match (self.scalar, self.value.len()) {
            _ if !labels.is_empty() => format!("a whole number or one of {}", labels.join(", ")),
            (Scalar::Bool, _) => "true or false".to_owned(),
            (Scalar::Int, 1) => "a whole number".to_owned(),
            (_, 1) => "a number".to_owned(),
            (_, count) => format!("{count} numbers with commas between them"),
        }
    }

    /// Its sixteen bytes of the uniform buffer.
    pub(super) fn bits(&self) -> [u32; 4] {
        std::array::from_fn(|index| match (self.scalar, self.value.get(index).copied().unwrap_or(0.0)) {
            (Scalar::Float, value) => (value as f32).to_bits(),
            (Scalar::Int, value) => (value as i32).cast_unsigned(),
            (Scalar::Bool, value) => (value != 0.0).into(),
        })
    }
}
