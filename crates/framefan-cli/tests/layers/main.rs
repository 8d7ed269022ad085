//! Imports go one way, as `docs/architecture.md` draws them.

mod imports;

use imports::{Modules, Name};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

/// Lowest first. Each may use only those in earlier groups.
type Layers = &'static [&'static [&'static str]];

const CRATES: Layers = &[
    &["framefan-cpu", "framefan-time", "framefan-test-adapter"],
    &["framefan"],
    &["framefan-show"],
    &["framefan-web", "framefan-cluster", "framefan-ffi", "framefan-bench"],
    &["framefan-cli"],
];
const ENGINE: Layers =
    &[&["core"], &["gpu"], &["source", "sink"], &["display", "share", "smooth", "compose", "sound"], &["engine"]];
const SHOW: Layers = &[
    &["base"],
    &["media", "scenes", "hud"],
    &["shader", "text"],
    &["layers"],
    &["timeline"],
    &["sources"],
    &["runner", "page", "studio"],
    &["preflight"],
];

fn crates() -> impl Iterator<Item = (String, PathBuf)> {
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").read_dir().unwrap().map(Result::unwrap);
    folders.map(|folder| (folder.file_name().into_string().unwrap(), folder.path()))
}

#[track_caller]
fn height(layers: Layers, name: &str) -> usize {
    layers.iter().position(|group| group.contains(&name)).unwrap_or_else(|| panic!("{name} is in no layer"))
}

fn upward_imports(modules: &Modules, layers: Layers) -> BTreeSet<String> {
    modules.top_level().for_each(|name| _ = height(layers, name));
    let crossing = modules.imports().filter(|(from, to)| !from.is_empty() && !to.is_empty() && from[0] != to[0]);
    let upward = crossing.filter(|(from, to)| height(layers, &to[0]) >= height(layers, &from[0]));
    upward.map(|(from, to)| format!("{} uses {}", from.join("::"), to.join("::"))).collect()
}

/// Among the files and folders that lie side by side, and with the crate's root. A folder's own
/// `mod.rs` may hold what its files share.
fn cycles(modules: &Modules) -> BTreeSet<String> {
    let mut edges = BTreeMap::<Name, BTreeSet<Name>>::new();
    let mut found = BTreeSet::new();
    for (from, to) in modules.imports() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        if shared < from.len().min(to.len()) {
            edges.entry(from[..=shared].to_vec()).or_default().insert(to[..=shared].to_vec());
        } else if to.is_empty() && !from.is_empty() {
            found.insert(format!("{} uses the crate's root", from.join("::")));
        }
    }
    for start in edges.keys() {
        let mut seen = BTreeSet::new();
        let mut ways = std::collections::VecDeque::from([vec![start]]);
        while let Some(way) = ways.pop_front() {
            for next in edges.get(way[way.len() - 1]).into_iter().flatten().filter(|next| seen.insert(*next)) {
                let longer = [&way[..], &[next]].concat();
                if next == start && way.iter().all(|name| *name >= start) {
                    found.insert(longer.iter().map(|name| name.join("::")).collect::<Vec<_>>().join(" > "));
                }
                ways.push_back(longer);
            }
        }
    }
    found
}

#[test]
fn crates_use_only_those_below_them() {
    for (name, folder) in crates() {
        let manifest = std::fs::read_to_string(folder.join("Cargo.toml")).unwrap();
        let keys = manifest.lines().filter_map(|line| line.split([' ', '.']).next());
        for used in keys.filter(|key| key.starts_with("framefan")) {
            assert!(height(CRATES, used) < height(CRATES, &name), "{name} uses {used}");
        }
    }
}

#[test]
fn layers_use_only_those_below_them_and_no_modules_use_each_other() {
    let mut faults = Vec::new();
    for (name, folder) in crates() {
        let modules = Modules::read(&folder.join("src"));
        let layers = [("framefan", ENGINE), ("framefan-show", SHOW)].into_iter().filter(|(own, _)| *own == name);
        let found = layers.flat_map(|(_, layers)| upward_imports(&modules, layers)).chain(cycles(&modules));
        faults.extend(found.map(|fault| format!("{name}: {fault}")));
    }
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn the_check_sees_through_re_exports_and_macros() {
    let files = [
        ("", "pub use high::Thing; fn helper() {}"),
        ("high", "pub use a::Thing;"),
        ("high/a", "use super::b;"),
        ("high/b", "fn f() { assert!(crate::high::Thing::is_fine()); }"),
        ("low", "fn f(_: crate::Thing) { crate::helper() }"),
    ];
    let modules =
        Modules::parse(files.map(|(path, text)| (path.split_terminator('/').map(Into::into).collect(), text.into())));
    assert_eq!(Vec::from_iter(upward_imports(&modules, &[&["low"], &["high"]])), ["low uses high::a"]);
    assert_eq!(Vec::from_iter(cycles(&modules)), ["high::a > high::b > high::a", "low uses the crate's root"]);
}
