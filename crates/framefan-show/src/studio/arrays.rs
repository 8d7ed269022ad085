//! Changes to TOML's two kinds of array, in which each entry keeps its comments.

use toml_edit::{Array, ArrayOfTables, Item, RawString, Table, Value};

/// `edit` gets the entries, and `None` if it finds no such place among them.
pub(super) fn edit_tables(array: &mut ArrayOfTables, edit: impl FnOnce(&mut Vec<Table>) -> Option<()>) -> Option<()> {
    let mut tables: Vec<_> = array.iter().cloned().collect();
    edit(&mut tables)?;
    // A table is written where its position says, so the entries take each other's.
    let mut positions = Vec::new();
    tables.iter_mut().for_each(|table| each_table(table, &mut |table| positions.extend(table.position())));
    positions.sort_unstable();
    let mut positions = positions.into_iter();
    let mut renumber = |table: &mut Table| {
        table.position().and_then(|_| positions.next()).into_iter().for_each(|own| table.set_position(own))
    };
    tables.iter_mut().for_each(|table| each_table(table, &mut renumber));
    *array = tables.into_iter().collect();
    Some(())
}

pub(super) fn each_table(table: &mut Table, visit: &mut impl FnMut(&mut Table)) {
    visit(table);
    for (_, item) in table.iter_mut() {
        match item {
            Item::Table(inner) => each_table(inner, visit),
            Item::ArrayOfTables(inner) => inner.iter_mut().for_each(|inner| each_table(inner, visit)),
            _ => {}
        }
    }
}

pub(super) fn text(raw: Option<&RawString>) -> String {
    raw.and_then(RawString::as_str).unwrap_or_default().to_owned()
}

/// A value, and the comment at the end of its line.
pub(super) type Entry = (Value, String);

/// As [`edit_tables`]. Entries that have lines of their own keep them, and a new one gets one.
pub(super) fn edit_values(array: &mut Array, edit: impl FnOnce(&mut Vec<Entry>) -> Option<()>) -> Option<()> {
    let mut entries: Vec<Entry> = array.iter().map(|value| (value.clone(), String::new())).collect();
    let indent =
        entries.iter().find_map(|(value, _)| Some(text(value.decor().prefix()).rsplit_once('\n')?.1.to_owned()));
    let Some(indent) = indent else {
        edit(&mut entries)?;
        let decor = array.decor().clone();
        *array = entries.into_iter().map(|(value, _)| value).collect();
        array.fmt();
        *array.decor_mut() = decor;
        return Some(());
    };
    // The parser gives the comment after a comma to whatever comes next.
    let mut gaps: Vec<_> = entries.iter().map(|(value, _)| text(value.decor().prefix())).collect();
    gaps.push(
        entries.last().map(|(value, _)| text(value.decor().suffix())).unwrap_or_default()
            + &*text(Some(array.trailing())),
    );
    let split = |gap: &String| {
        gap.find('\n').map_or((String::new(), gap.clone()), |end| (gap[..end].to_owned(), gap[end..].to_owned()))
    };
    let (mut comments, mut leads): (Vec<_>, Vec<_>) = gaps.iter().map(split).unzip();
    let (mut comment, closing) = (comments.remove(0), leads.pop()?);
    for (((value, own), lead), after) in entries.iter_mut().zip(leads).zip(comments) {
        value.decor_mut().set_prefix(lead);
        *own = after;
    }
    edit(&mut entries)?;
    array.clear();
    for (value, after) in entries {
        let lead = Some(text(value.decor().prefix()))
            .filter(|lead| lead.starts_with('\n') || (!lead.is_empty() && comment.is_empty()));
        let prefix = std::mem::replace(&mut comment, after) + &*lead.unwrap_or_else(|| format!("\n{indent}"));
        array.push_formatted(value.decorated(prefix, ""));
    }
    array.set_trailing_comma(!array.is_empty());
    array.set_trailing(comment + if closing.starts_with('\n') { &*closing } else { "\n" });
    Some(())
}
