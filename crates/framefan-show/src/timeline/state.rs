//! A clip's named values, and how they pass to the next clip.

use super::{Inherit, Value, condition::BUILT_IN};
use crate::media::PLAY;
use framefan::{Parameter, ParameterKind};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What a source has is known only once it is loaded, so some values wait for that.
#[derive(Clone, Debug, Default)]
pub(super) struct State {
    pub parameters: Vec<Parameter>,
    offered: Vec<Parameter>,
}

/// A value as a snapshot has it.
#[derive(Serialize, Deserialize)]
pub(super) struct SavedValue {
    value: Vec<f64>,
    text: Option<String>,
    is_set: bool,
}

pub(super) type SavedValues = BTreeMap<String, SavedValue>;

/// Of two with one name, the first counts.
pub(super) fn save<'a>(values: impl DoubleEndedIterator<Item = &'a Parameter>) -> SavedValues {
    let saved = |own: &Parameter| SavedValue { value: own.value.clone(), text: own.text.clone(), is_set: own.is_set };
    values.rev().filter(|own| !own.is_event).map(|own| (own.name.clone(), saved(own))).collect()
}

pub(super) fn restored(saved: SavedValues) -> Vec<Parameter> {
    let restored = |(name, SavedValue { value, text, is_set }): (String, _)| {
        let mut parameter = match text {
            Some(text) => Parameter::of_text(name, text),
            None => Parameter::new(name, ParameterKind::Number, value),
        };
        parameter.is_set = is_set;
        parameter
    };
    saved.into_iter().map(restored).collect()
}

pub(super) fn declare(name: &str, value: &Value, takes_text: bool) -> Result<Parameter, String> {
    let is_colour = |text: &str| {
        text.strip_prefix('#')
            .is_some_and(|digits| [6, 8].contains(&digits.len()) && u32::from_str_radix(digits, 16).is_ok())
    };
    let (kind, count) = match value {
        _ if BUILT_IN.contains(&name) => return Err(format!("conditions have '{name}' built in; choose another name")),
        Value::Text(text) if takes_text && !is_colour(text) => {
            return Parameter::check_text(text)
                .map(|()| Parameter::of_text(name, text))
                .map_err(|error| error.to_string());
        }
        Value::Toggle(_) => (ParameterKind::Toggle, 1),
        Value::Number(_) => (ParameterKind::Number, 1),
        Value::Numbers(numbers) if (1..=4).contains(&numbers.len()) => (ParameterKind::Number, numbers.len()),
        Value::Text(text) if text.starts_with('#') => (ParameterKind::Colour, if text.len() > 7 { 4 } else { 3 }),
        _ if takes_text => return Err("state is true or false, one to four numbers, a colour or text".to_owned()),
        _ => {
            return Err("state is true or false, one to four numbers, or a colour; labels and images go in `set`, and text needs version = 2".to_owned());
        }
    };
    let mut parameter = Parameter::new(name, kind, vec![0.0; count]);
    parameter.value = parameter.parse(&value.to_string()).map_err(|error| error.to_string())?;
    Ok(parameter)
}

/// `given`'s value in the form that `parameter` takes, if it has one.
pub(super) fn converted(parameter: &Parameter, given: &Parameter) -> framefan::Result<Parameter> {
    let mut parameter = parameter.clone();
    parameter.is_set = given.is_set;
    match (&mut parameter.text, &given.text) {
        (Some(text), Some(given)) => text.clone_from(given),
        (_, Some(text)) => parameter.value = parameter.parse(text)?,
        (_, None) => parameter.value = parameter.parse(&Value::Numbers(given.value.clone()).to_string())?,
    }
    Ok(parameter)
}

fn take(parameter: &mut Parameter, offered: &[Parameter]) {
    let given = offered.iter().find(|given| {
        given.name == parameter.name && (given.value.len() == parameter.value.len() || given.text.is_some())
    });
    if let Some(taken) = given.and_then(|given| converted(parameter, given).ok()) {
        *parameter = taken;
    }
}

impl State {
    pub(super) fn new(declared: &[Parameter]) -> Self {
        Self { parameters: declared.to_vec(), offered: Vec::new() }
    }

    /// All that does not follow from the clip's source, so it is the same whether or not that has loaded.
    /// `is_own` tells the names of its layers, whose keyframes move them.
    pub(super) fn save(&self, declared: &[Parameter], is_own: impl Fn(&str) -> bool) -> SavedValues {
        let is_given = |own: &&Parameter| {
            own.is_set || (!is_own(&own.name) && declared.iter().any(|known| known.name == own.name))
        };
        let is_event = |name: &String| self.parameters.iter().any(|own| own.name == *name && own.is_event);
        save(self.parameters.iter().filter(is_given).chain(self.offered.iter().filter(|own| !is_event(&own.name))))
    }

    pub(super) fn restored(declared: &[Parameter], saved: SavedValues) -> Self {
        let (mut parameters, offered) = (declared.to_vec(), restored(saved));
        parameters.iter_mut().for_each(|parameter| take(parameter, &offered));
        Self { parameters, offered }
    }

    /// The state of the clip that follows. `is_fixed` tells the names that it has in `set`, and `is_own`
    /// those of its layers, which are inherited only where they are named.
    pub(super) fn bequeath(
        &self,
        declared: &[Parameter],
        inherit: &Inherit,
        is_fixed: impl Fn(&str) -> bool,
        is_own: impl Fn(&str) -> bool,
    ) -> Self {
        let renamed = |(new, old): (&String, &String)| {
            let mut parameter = self.parameters.iter().find(|parameter| parameter.name == *old)?.clone();
            parameter.name.clone_from(new);
            Some(parameter)
        };
        let all = self
            .parameters
            .iter()
            .filter(|parameter| matches!(inherit, Inherit::Only(_)) || !is_own(&parameter.name))
            .cloned();
        let mut offered: Vec<_> = match inherit {
            Inherit::All(wanted) => all.filter(|_| *wanted).collect(),
            Inherit::Only(names) => all.filter(|parameter| names.contains(&parameter.name)).collect(),
            Inherit::Renamed(names) => names.iter().filter_map(renamed).chain(all).collect(),
        };
        offered.retain(|parameter| !is_fixed(&parameter.name));
        let mut parameters = declared.to_vec();
        parameters.iter_mut().for_each(|parameter| take(parameter, &offered));
        Self { parameters, offered }
    }

    /// After an edit, a value stays unless its declaration has changed.
    pub(super) fn redeclare(&mut self, before: &[Parameter], after: &[Parameter]) {
        let changed = |ours: &[Parameter], theirs: &[Parameter]| {
            Vec::from_iter(ours.iter().filter(|one| !theirs.contains(one)).cloned())
        };
        let gone = changed(before, after);
        let new = changed(after, before);
        self.parameters.retain(|parameter| gone.iter().chain(&new).all(|other| other.name != parameter.name));
        self.parameters.extend(new);
    }

    /// The values that a source with these `defaults` starts from.
    pub(super) fn starting_values(&self, defaults: &[Parameter]) -> Vec<Parameter> {
        let mut values = defaults.to_vec();
        for parameter in &mut values {
            match self.parameters.iter().find(|own| own.name == parameter.name) {
                // What a video was opened with comes before what the clip's last source had.
                Some(own) if !own.is_set && own.name.starts_with(PLAY) => {}
                Some(own) => converted(parameter, own).into_iter().for_each(|given| *parameter = given),
                None => take(parameter, &self.offered),
            }
        }
        values
    }

    /// Takes in what the source has now.
    pub(super) fn read(&mut self, parameters: Vec<Parameter>) {
        // They mostly come in its own order, so each is looked for after the last.
        let mut next = 0;
        for mut parameter in parameters {
            let count = self.parameters.len();
            let place = (next..count).chain(0..next).find(|&index| self.parameters[index].name == parameter.name);
            next = place.unwrap_or(count) + 1;
            match place {
                Some(index) => {
                    parameter.is_set |= self.parameters[index].is_set;
                    self.parameters[index] = parameter;
                }
                None => {
                    parameter.is_set |= self.offered.iter().any(|given| given.is_set && given.name == parameter.name);
                    self.parameters.push(parameter);
                }
            }
        }
    }

    pub(super) fn is_set(&self, name: &str) -> bool {
        self.parameters.iter().chain(&self.offered).any(|own| own.is_set && own.name == name)
    }

    /// Sets values, of which some may have to wait for the source.
    pub(super) fn assign(&mut self, values: &[Parameter]) {
        for mut given in values.iter().cloned() {
            given.is_set = true;
            self.parameters.iter_mut().for_each(|own| take(own, std::slice::from_ref(&given)));
            self.offered.retain(|known| known.name != given.name);
            self.offered.push(given);
        }
    }

    /// Gives the parameter, if it has one of that name and form.
    pub(super) fn set(&mut self, name: &str, value: &[f64], text: Option<&str>) -> Option<&Parameter> {
        let own = self.parameters.iter_mut().find(|own| own.name == name && own.value.len() == value.len())?;
        value.clone_into(&mut own.value);
        own.text = text.map(str::to_owned);
        own.is_set = true;
        Some(own)
    }
}
