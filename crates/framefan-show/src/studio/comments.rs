//! Keeps the comments that toml_edit would take away with what they stand at.

use super::arrays::{each_table, text};
use std::collections::BTreeMap;
use toml_edit::{Decor, DocumentMut, Item, Table};

/// The comments above the key and after its value stay where it was.
pub(super) fn remove_key(table: &mut Table, key: &str) {
    let values: Vec<_> = table.iter().filter(|(_, item)| item.is_value()).map(|(own, _)| own.to_owned()).collect();
    let place = values.iter().position(|own| own == key);
    let Some((place, (key, Item::Value(value)))) = table.remove_entry(key).and_then(|entry| Some((place?, entry)))
    else {
        return;
    };
    let kept = text(key.leaf_decor().prefix()) + text(value.decor().suffix()).trim_start();
    if !kept.contains('#') {
        return;
    }
    let kept = kept.trim_end();
    if let Some(mut next) = values.get(place + 1).and_then(|next| table.key_mut(next)) {
        let own = text(next.leaf_decor().prefix());
        return next.leaf_decor_mut().set_prefix(format!("{kept}\n{own}"));
    }
    let append = |decor: &mut Decor| decor.set_suffix(format!("{}\n{kept}", text(decor.suffix())));
    match values[..place].last().and_then(|previous| table.get_mut(previous)?.as_value_mut()) {
        Some(previous) => append(previous.decor_mut()),
        None => append(table.decor_mut()),
    }
}

/// A table that `edit` removes takes only the comments that touch its header. Others go to whatever follows.
pub(super) fn keep_detached<T>(document: &mut DocumentMut, edit: impl FnOnce(&mut DocumentMut) -> T) -> T {
    let before = leads(document);
    let outcome = edit(document);
    let after = leads(document);
    for (position, lead) in before.iter().rev().filter(|(position, _)| !after.contains_key(position)) {
        let Some(kept) = lead.rfind("\n\n").map(|end| &lead[..=end]).filter(|kept| kept.contains('#')) else {
            continue;
        };
        let Some((&next, _)) = after.range(position..).next() else {
            let own = text(Some(document.trailing()));
            document.set_trailing(format!("{kept}{own}"));
            continue;
        };
        each_table(document.as_table_mut(), &mut |table| {
            if table.position() == Some(next) {
                let own = text(table.decor().prefix());
                table.decor_mut().set_prefix(format!("{kept}{own}"));
            }
        });
    }
    outcome
}

/// What stands above each header, by its position.
fn leads(document: &mut DocumentMut) -> BTreeMap<isize, String> {
    let mut leads = BTreeMap::new();
    each_table(document.as_table_mut(), &mut |table| {
        leads.extend(table.position().map(|position| (position, text(table.decor().prefix()))));
    });
    leads
}
