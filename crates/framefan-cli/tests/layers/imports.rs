//! Which module of a crate names which.

use proc_macro2::TokenTree;
use std::{collections::BTreeMap, path::Path};
use syn::{
    UseTree,
    visit::{self, Visit},
};

/// A path from the crate's root.
pub(crate) type Name = Vec<String>;

/// Each of a crate's files.
pub(crate) struct Modules(BTreeMap<Name, Mentions>);

#[derive(Default)]
struct Mentions {
    paths: Vec<Name>,
    /// What its `use` items bring in, by the names that they give.
    imported: BTreeMap<String, Name>,
}

impl Modules {
    pub(crate) fn read(source: &Path) -> Self {
        let mut files = Vec::new();
        collect(source, &Name::new(), &mut files);
        Self::parse(files)
    }

    pub(crate) fn parse(files: impl IntoIterator<Item = (Name, String)>) -> Self {
        let parse = |(name, text): (Name, String)| {
            let mut mentions = Mentions::default();
            mentions.visit_file(&syn::parse_file(&text).unwrap());
            (name, mentions)
        };
        Self(files.into_iter().map(parse).collect())
    }

    pub(crate) fn top_level(&self) -> impl Iterator<Item = &str> {
        self.0.keys().filter(|name| name.len() == 1).map(|name| name[0].as_str())
    }

    /// Each module, with the home of each thing that it names in the crate.
    pub(crate) fn imports(&self) -> impl Iterator<Item = (&Name, Name)> {
        self.0.iter().flat_map(move |(from, mentions)| {
            mentions.paths.iter().filter_map(move |path| Some((from, self.home(from, path)?)))
        })
    }

    /// It follows re-exports. `None` for a path into another crate.
    fn home(&self, from: &Name, path: &[String]) -> Option<Name> {
        let child = |of: &Name, name: &String| {
            Some([&of[..], std::slice::from_ref(name)].concat()).filter(|child| self.0.contains_key(child))
        };
        let mut at = from.clone();
        for (index, segment) in path.iter().enumerate() {
            match (segment.as_str(), child(&at, segment)) {
                ("crate", _) => at.clear(),
                ("super", _) => drop(at.pop()),
                ("self", _) => {}
                (_, Some(child)) => at = child,
                _ if index == 0 => return None,
                _ => return self.0[&at].imported.get(segment).and_then(|origin| self.home(&at, origin)).or(Some(at)),
            }
        }
        Some(at)
    }
}

fn collect(folder: &Path, module: &Name, files: &mut Vec<(Name, String)>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let stem = path.file_stem().unwrap().to_str().unwrap();
        let is_own = ["mod", "lib", "main"].contains(&stem);
        let name = module.iter().cloned().chain((!is_own).then(|| stem.to_owned())).collect();
        if path.is_dir() {
            collect(&path, &name, files);
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push((name, std::fs::read_to_string(&path).unwrap()));
        }
    }
}

impl Mentions {
    fn import(&mut self, prefix: &[String], tree: &UseTree) {
        let with = |last: &syn::Ident| [prefix, &[last.to_string()]].concat();
        let (path, name) = match tree {
            UseTree::Path(inner) => return self.import(&with(&inner.ident), &inner.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|tree| self.import(prefix, tree)),
            UseTree::Glob(_) => return self.paths.push(prefix.to_vec()),
            UseTree::Name(name) => (with(&name.ident), &name.ident),
            UseTree::Rename(renamed) => (with(&renamed.ident), &renamed.rename),
        };
        self.imported.insert(name.to_string(), path.clone());
        self.paths.push(path);
    }

    /// A macro's arguments are not parsed.
    fn scan(&mut self, tokens: proc_macro2::TokenStream) {
        let mut path = Name::new();
        let mut goes_on = false;
        for token in tokens {
            let is_colon = matches!(&token, TokenTree::Punct(sign) if sign.as_char() == ':');
            if !(std::mem::replace(&mut goes_on, is_colon) || is_colon) {
                self.mention(std::mem::take(&mut path));
            }
            match token {
                TokenTree::Ident(word) => path.push(word.to_string()),
                TokenTree::Group(group) => self.scan(group.stream()),
                _ => {}
            }
        }
        self.mention(path);
    }

    /// A single word is a variable.
    fn mention(&mut self, path: Name) {
        self.paths.extend((path.len() > 1).then_some(path));
    }
}

impl Visit<'_> for Mentions {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.import(&[], &item.tree);
    }

    /// Those written in place are tests, and groups of re-exports.
    fn visit_item_mod(&mut self, _: &syn::ItemMod) {}

    fn visit_path(&mut self, path: &syn::Path) {
        self.mention(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.scan(call.tokens.clone());
    }
}
