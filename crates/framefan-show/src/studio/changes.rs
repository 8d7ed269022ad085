//! Changes to a show file's text that leave the rest of it as it is: comments, order and style.

use super::arrays::{edit_tables, edit_values};
use serde::Deserialize;
use serde_json::Value as Json;
use toml_edit::{ArrayOfTables, DocumentMut, InlineTable, Item, Key, Table, TableLike, Value};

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
                    let has_header =
                        item.as_table().is_some_and(|table| !table.is_dotted()) && WITH_HEADERS.contains(&&**key);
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
        let is_headed = |item: &Item| item.as_table().is_some_and(|table| !table.is_dotted());
        let has_header = self.at.len() == 2
            && parent.as_table().is_some_and(|table| !table.is_dotted() && table.iter().all(|(_, own)| is_headed(own)));
        let table = parent.as_table_like_mut().ok_or("that is no table")?;
        match &self.operation {
            Operation::Set { value } => match (table.get_mut(key), to_toml(value).ok_or("a value is missing")?) {
                (Some(Item::Value(old)), new) => replace(old, new),
                (_, Value::InlineTable(new)) if has_header => drop(table.insert(key, Item::Table(new.into_table()))),
                (_, new) => drop(table.insert(key, Item::Value(new))),
            },
            Operation::Remove => remove(table, key),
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
    changes.iter().try_for_each(|change| change.apply(document.as_item_mut()))?;
    let newline = if body.contains("\r\n") { "\r\n" } else { "\n" };
    Ok([&text[..text.len() - body.len()], &document.to_string().replace('\n', newline)].concat())
}

/// An empty one, for what `next` leads into.
fn container(next: &Step, has_header: bool) -> Item {
    match (next, has_header) {
        (Step::Index(_), true) => Item::ArrayOfTables(ArrayOfTables::new()),
        (Step::Index(_), false) => toml_edit::value(toml_edit::Array::new()),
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

/// The comments above a key may be about those below it too, so they stay.
fn remove(table: &mut dyn TableLike, key: &str) {
    let lead = |key: &Key| key.leaf_decor().prefix().and_then(|raw| raw.as_str()).unwrap_or_default().to_owned();
    let above = table.key(key).map(lead).filter(|above| above.contains('#'));
    let next = table
        .iter()
        .skip_while(|(own, _)| *own != key)
        .nth(1)
        .filter(|(_, item)| item.is_value())
        .map(|(own, _)| own.to_owned());
    if let Some((above, next)) = above.zip(next) {
        let both = above + &*table.key(&next).map(lead).unwrap_or_default();
        table.key_mut(&next).into_iter().for_each(|mut next| next.leaf_decor_mut().set_prefix(&*both));
    }
    table.remove(key);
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
mod tests {
    use super::*;
    use proptest::{prelude::*, test_runner::RngSeed};
    use serde_json::json;

    const SHOW: &str = r#"# The lobby.
version = 2 # newest

# Mornings.
[clips.a]
layers = [ # bottom first
  { source = "a.png" }, # first
  # Our own.
  { text = "Hello", size = 40 }, # second
]

[clips."b c"]
# How it plays.
source = "b.mp4" # the film
in = 2

# Left.
[[outputs]]
name = "left"

[outputs.blend]
right = 10

# Right.
[[outputs]]
name = "right"
"#;

    fn changed(text: &str, changes: Json) -> String {
        apply(text, &serde_json::from_value::<Vec<Change>>(changes).unwrap()).unwrap()
    }

    #[test]
    fn only_what_is_changed_differs() {
        let (first, second) =
            ("\n  { source = \"a.png\" }, # first", "\n  # Our own.\n  { text = \"Hello\", size = 40 }, # second");
        let (left, right) = (
            "\n# Left.\n[[outputs]]\nname = \"left\"\n\n[outputs.blend]\nright = 10\n",
            "\n# Right.\n[[outputs]]\nname = \"right\"\n",
        );
        let layer = |index: usize| json!(["clips", "a", "layers", index]);
        for (change, old, new) in [
            (json!({ "op": "set", "at": ["clips", "b c", "source"], "value": "片.mp4" }), "b.mp4", "片.mp4"),
            (
                json!({ "op": "set", "at": ["clips", "a", "layers", 1, "rect"], "value": [0, 1.5] }),
                "40 }",
                "40, rect = [0, 1.5] }",
            ),
            (json!({ "op": "remove", "at": ["clips", "a", "layers", 1, "size"] }), ", size = 40", ""),
            (json!({ "op": "remove", "at": ["clips", "b c", "source"] }), "source = \"b.mp4\" # the film\n", ""),
            (json!({ "op": "remove", "at": ["sound", "volume"] }), "", ""),
            (json!({ "op": "remove", "at": layer(0) }), first, ""),
            (json!({ "op": "move", "at": layer(0), "to": 1 }), &[first, second].concat(), &[second, first].concat()),
            (
                json!({ "op": "insert", "at": layer(2), "value": { "text": "New" } }),
                "# second",
                "# second\n  { text = \"New\" },",
            ),
            (json!({ "op": "move", "at": ["outputs", 1], "to": 0 }), &[left, right].concat(), &[right, left].concat()),
            (json!({ "op": "rename", "at": ["clips", "a"], "to": "早" }), "[clips.a]", "[clips.\"早\"]"),
            (
                json!({ "op": "set", "at": ["clips", "d"], "value": { "source": "clock" } }),
                "in = 2\n",
                "in = 2\n\n[clips.d]\nsource = \"clock\"\n",
            ),
            (
                json!({ "op": "insert", "at": ["cues", 0], "value": { "clip": "a" } }),
                right,
                &format!("{right}\n[[cues]]\nclip = \"a\"\n"),
            ),
        ] {
            assert_eq!(changed(SHOW, json!([change])), SHOW.replacen(old, new, 1), "{change}");
        }
    }

    #[test]
    fn a_file_from_windows_keeps_its_mark_and_its_line_ends() {
        let text = format!("\u{feff}{}", SHOW.replace('\n', "\r\n"));
        assert_eq!(
            changed(&text, json!([{ "op": "set", "at": ["clips", "b c", "in"], "value": 3 }])),
            text.replace("in = 2", "in = 3")
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(23), failure_persistence: None, ..Default::default() })]

        #[test]
        fn any_text_stays_text(name in "\\PC{1,8}", text in r#"[a"'\\\n#=\[\] 幕]{0,12}"#) {
            let written = changed(SHOW, json!([{ "op": "set", "at": ["clips", "a", "state", name], "value": text }]));
            let read: toml::Table = toml::from_str(&written).unwrap();
            prop_assert_eq!(read["clips"]["a"]["state"][&name].as_str(), Some(&*text));
        }
    }
}
