//! A show's clip and state, as its web pages get them.

use framefan::{Parameter, ParameterKind};
use serde_json::{Map, Value, json};
use std::sync::Arc;

/// With what it was made of.
#[derive(Default)]
pub(super) struct PageState(Option<(String, Vec<Parameter>, Arc<str>)>);

impl PageState {
    /// As JSON. It is made anew only after a change.
    pub(super) fn of(&mut self, clip: &str, parameters: &[Parameter]) -> Arc<str> {
        self.0.take_if(|(known, values, _)| known != clip || values != parameters);
        let make = || {
            let state: Map<_, _> =
                parameters.iter().map(|parameter| (parameter.name.clone(), value(parameter))).collect();
            (clip.to_owned(), parameters.to_vec(), json!({ "clip": clip, "state": state }).to_string().into())
        };
        self.0.get_or_insert_with(make).2.clone()
    }
}

fn value(parameter: &Parameter) -> Value {
    match (&parameter.text, &parameter.value[..]) {
        (Some(text), _) => json!(text),
        (None, &[value]) if parameter.kind == ParameterKind::Toggle => json!(value != 0.0),
        (None, [value]) => json!(value),
        (None, values) => json!(values),
    }
}
