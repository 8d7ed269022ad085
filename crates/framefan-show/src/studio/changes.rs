//! Changes to a show file's text that leave the rest of it as it is: comments, order and style.

use super::{
    arrays::{edit_tables, edit_values},
    comments,
};
use serde::Deserialize;
use serde_json::Value as Json;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

const DEEPEST: usize = 16;
/// These get headers of their own, where their parent has one.
const WITH_HEADERS: &[&str] = &["clips", "cues", "keys", "layers", "links", "midi", "outputs", "sound"];

/// One change to a show file.
#[derive(Clone, Debug, Deserialize)]
pub struct Change {
    /// The keys and indices that lead to its place.
    at: Vec<Step>,
    #[serde(flatten)]
    operation: Operation,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Step {
    Index(usize),
    Key(String),
}

#[derive(Clone, Debug, Deserialize)]
#[serde(tag = "op", rename_all = "lowercase")]
enum Operation {
    Set { value: Json },
    Remove,
    Insert { value: Json },
    Move { to: usize },
    Rename { to: String },
}

impl Change {
    pub(super) fn set(keys: &[&str], value: impl Into<Json>) -> Self {
        let at = keys.iter().map(|&key| Step::Key(key.to_owned())).collect();
        Self { at, operation: Operation::Set { value: value.into() } }
    }

    /// What stands at its place now.
    fn find<'a>(&self, root: &'a Item) -> Option<&'a Item> {
        self.at.iter().try_fold(root, |item, step| match step {
            Step::Index(index) => item.get(index),
            Step::Key(key) => item.get(key),
        })
    }

    fn removes_table(&self, root: &Item) -> bool {
        matches!(self.operation, Operation::Remove) && self.find(root).is_some_and(|item| !item.is_value())
    }

    /// A table or an array is set part by part, so that what stays the same keeps its comments and its style.
    fn narrowed(&self, root: &Item) -> Vec<Self> {
        let (Operation::Set { value }, Some(old), false) = (&self.operation, self.find(root), self.at.is_empty())
        else {
            return vec![self.clone()];
        };
        let part = |step, operation| Self { at: [&self.at[..], &[step]].concat(), operation };
        let set = |step, value: &Json| part(step, Operation::Set { value: value.clone() }).narrowed(root);
        let length = old.as_array().map(Array::len).or(old.as_array_of_tables().map(ArrayOfTables::len));
        let number = old.as_float().or(old.as_integer().map(|whole| whole as f64));
        match (value, old.as_table_like(), length) {
            (Json::Object(fields), Some(table), _) => {
                let gone = table.iter().filter(|(key, _)| !fields.contains_key(*key));
                let gone = gone.map(|(key, _)| part(Step::Key(key.to_owned()), Operation::Remove));
                fields.iter().flat_map(|(key, value)| set(Step::Key(key.clone()), value)).chain(gone).collect()
            }
            (Json::Array(entries), _, Some(length)) => {
                let gone = (entries.len()..length).rev().map(|index| part(Step::Index(index), Operation::Remove));
                let entries = entries.iter().enumerate().flat_map(|(index, value)| match index < length {
                    true => set(Step::Index(index), value),
                    false => vec![part(Step::Index(index), Operation::Insert { value: value.clone() })],
                });
                entries.chain(gone).collect()
            }
            (Json::String(text), ..) if old.as_str() == Some(text) => Vec::new(),
            (Json::Number(new), ..) if new.as_f64() == number => Vec::new(),
            _ => vec![self.clone()],
        }
    }

    fn apply(&self, root: &mut Item) -> Result<(), String> {
        let lacking = || "the show has no such place; reload the page".to_owned();
        let (last, way) = self.at.split_last().filter(|_| self.at.len() <= DEEPEST).ok_or_else(lacking)?;
        let creates = matches!(self.operation, Operation::Set { .. } | Operation::Insert { .. });
        let mut item = root;
        for (step, next) in way.iter().zip(&self.at[1..]) {
            item = match step {
                Step::Index(index) => item.get_mut(*index).ok_or_else(lacking)?,
                Step::Key(key) if item.get(key).is_none() && !creates => return Ok(()),
                Step::Key(key) => {
                    let has_header = with_header(item).is_some() && WITH_HEADERS.contains(&&**key);
                    item.as_table_like_mut()
                        .ok_or_else(lacking)?
                        .entry(key)
                        .or_insert_with(|| container(next, has_header))
                }
            };
        }
        match last {
            Step::Key(key) => self.apply_to_key(item, key),
            &Step::Index(index) => self.apply_to_entry(item, index).ok_or_else(lacking),
        }
    }

    fn apply_to_key(&self, parent: &mut Item, key: &str) -> Result<(), String> {
        // A new clip is written as its neighbours are.
        let has_header = self.at.len() == 2
            && with_header(parent).is_some_and(|table| table.iter().all(|(_, own)| with_header(own).is_some()));
        if let (Item::Table(table), Operation::Remove) = (&mut *parent, &self.operation) {
            comments::remove_key(table, key);
            return Ok(());
        }
        let table = parent.as_table_like_mut().ok_or("that is no table")?;
        match &self.operation {
            Operation::Set { value } => match (table.get_mut(key), to_toml(value).ok_or("a value is missing")?) {
                (Some(Item::Value(old)), new) => replace(old, new),
                (_, Value::InlineTable(new)) if has_header => drop(table.insert(key, Item::Table(new.into_table()))),
                (_, new) => drop(table.insert(key, Item::Value(new))),
            },
            Operation::Remove => drop(table.remove(key)),
            Operation::Rename { to } if table.contains_key(to) => return Err(format!("there is a '{to:.80}' already")),
            Operation::Rename { to } => rename(table, key, to),
            Operation::Insert { .. } | Operation::Move { .. } => return Err("that is no list".to_owned()),
        }
        // Its last value has the space before the brace.
        if let (Some(inline), false) =
            (parent.as_inline_table_mut(), matches!(self.operation, Operation::Rename { .. }))
        {
            inline.iter_mut().for_each(|(_, value)| *value.decor_mut() = toml_edit::Decor::default());
        }
        Ok(())
    }

    fn apply_to_entry(&self, parent: &mut Item, index: usize) -> Option<()> {
        match (parent, &self.operation) {
            (Item::Value(Value::Array(array)), Operation::Set { value }) => {
                replace(array.get_mut(index)?, to_toml(value)?);
                Some(())
            }
            (Item::Value(Value::Array(array)), _) => {
                edit_values(array, |entries| self.rearrange(entries, index, |value| Some((value, String::new()))))
            }
            (Item::ArrayOfTables(array), _) => edit_tables(array, |tables| {
                self.rearrange(tables, index, |value| Some(value.as_inline_table()?.clone().into_table()))
            }),
            _ => None,
        }
    }

    fn rearrange<T>(&self, entries: &mut Vec<T>, index: usize, make: impl Fn(Value) -> Option<T>) -> Option<()> {
        match self.operation {
            Operation::Insert { ref value } if index <= entries.len() => entries.insert(index, make(to_toml(value)?)?),
            Operation::Remove if index < entries.len() => drop(entries.remove(index)),
            Operation::Move { to } if index.max(to) < entries.len() => {
                let entry = entries.remove(index);
                entries.insert(to, entry);
            }
            _ => return None,
        }
        Some(())
    }
}

/// It fails with what is wrong.
pub(super) fn apply(text: &str, changes: &[Change]) -> Result<String, String> {
    let body = text.trim_start_matches('\u{feff}');
    let mut document: DocumentMut =
        body.replace("\r\n", "\n").parse().map_err(|_| "the file is not TOML; mend it by hand first")?;
    for change in changes {
        for part in change.narrowed(document.as_item()) {
            if part.removes_table(document.as_item()) {
                comments::keep_detached(&mut document, |own| part.apply(own.as_item_mut()))?;
            } else {
                part.apply(document.as_item_mut())?;
            }
        }
    }
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    Ok([&text[..text.len() - body.len()], &document.to_string().replace('\n', newline)].concat())
}

fn with_header(item: &Item) -> Option<&Table> {
    item.as_table().filter(|table| !table.is_dotted())
}

/// An empty one, for what `next` leads into.
fn container(next: &Step, has_header: bool) -> Item {
    match (next, has_header) {
        (Step::Index(_), true) => Item::ArrayOfTables(ArrayOfTables::new()),
        (Step::Index(_), false) => toml_edit::value(Array::new()),
        (Step::Key(_), false) => toml_edit::value(InlineTable::new()),
        (Step::Key(_), true) => {
            let mut table = Table::new();
            table.set_implicit(true);
            Item::Table(table)
        }
    }
}

fn replace(old: &mut Value, mut new: Value) {
    *new.decor_mut() = old.decor().clone();
    *old = new;
}

fn rename(table: &mut dyn TableLike, from: &str, to: &str) {
    let entries: Vec<_> =
        table.iter().filter_map(|(name, item)| Some((table.key(name)?.clone(), item.clone()))).collect();
    table.clear();
    for (key, item) in entries {
        let key = if key.get() == from { Key::new(to).with_leaf_decor(key.leaf_decor().clone()) } else { key };
        table.entry_format(&key).or_insert(item);
    }
}

fn to_toml(value: &Json) -> Option<Value> {
    Some(match value {
        Json::Null => return None,
        Json::Bool(on) => (*on).into(),
        Json::Number(number) => number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?,
        Json::String(text) => text.into(),
        Json::Array(parts) => Value::Array(parts.iter().map(to_toml).collect::<Option<_>>()?),
        Json::Object(fields) => {
            // What a table is comes before how it looks.
            let mut fields: Vec<_> = fields.iter().collect();
            fields.sort_by_key(|(key, _)| {
                ["name", "from", "to", "source", "text"].iter().position(|own| own == key).unwrap_or(usize::MAX)
            });
            Value::InlineTable(
                fields.into_iter().map(|(key, value)| Some((key, to_toml(value)?))).collect::<Option<_>>()?,
            )
        }
    })
}

#[cfg(test)]
mod tests;
