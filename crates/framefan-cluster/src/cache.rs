//! A node's own copy of its shows. Each file lies once under its hash, and a show is a folder of links to those.

use crate::{
    base::{Cannot, refusal},
    messages::{Manifest, Object, decode},
    store::Store,
};
use framefan::Result;
use futures_util::{StreamExt, TryStreamExt};
use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::{Component, Path, PathBuf},
    time::{Duration, SystemTime},
};

const MOST_FILES: usize = 200_000;
const AT_ONCE: usize = 4;
const MANIFEST: &str = "manifest.json";
const FILES: &str = "files";
/// What an empty file, a link or a folder is taken to need.
const LEAST_SIZE: u64 = 4096;

pub(crate) struct Cache {
    pub folder: PathBuf,
    limit: u64,
    _lock: File,
}

impl Cache {
    /// The folder is new, empty, or a cache that no other node is using.
    pub(crate) fn open(folder: &Path, limit: u64) -> Result<Self> {
        let what = format!("use {} as the cache", folder.display());
        fs::create_dir_all(folder).cannot(&what)?;
        let (folder, mark) = (std::path::absolute(folder).cannot(&what)?, "framefan-cache");
        let mut entries = folder.read_dir().cannot(&what)?.flatten();
        if !folder.join(mark).exists() && entries.any(|entry| entry.file_name() != "lost+found") {
            return Err("it has other files in it. Name a new or empty folder").cannot(&what);
        }
        let lock = File::create(folder.join(mark)).cannot(&what)?;
        lock.try_lock().map_err(|_| "another node is using it").cannot(&what)?;
        fs::remove_dir_all(folder.join("drafts")).ok();
        ["objects", "shows", "drafts"]
            .iter()
            .try_for_each(|part| fs::create_dir_all(folder.join(part)))
            .cannot(&what)?;
        Ok(Self { folder, limit, _lock: lock })
    }

    /// The path of a version's show file, if all its files are here.
    pub(crate) fn find(&self, version: &str) -> Option<PathBuf> {
        let (manifest, files) = (self.manifest(version)?, self.show_folder(version).ok()?.join(FILES));
        manifest
            .files
            .iter()
            .all(|(place, object)| is_whole(&files.join(place), object))
            .then(|| files.join(manifest.show))
    }

    /// Fetches what it lacks of a version. To make room it deletes others, but for those `in_use`.
    pub(crate) async fn fetch(&self, store: &Store, version: &str, in_use: &[String]) -> Result<PathBuf> {
        let (manifest, bytes) = store.manifest(version).await?;
        check(&manifest)?;
        self.make_room(&manifest, in_use)?;
        let (drafts, what) = (self.folder.join("drafts"), "write to the cache");
        let lacking = manifest.files.values().filter(|object| !is_whole(&self.object_path(object), object));
        let objects = futures_util::stream::iter(BTreeSet::from_iter(lacking.cloned())).map(Ok);
        objects.try_for_each_concurrent(AT_ONCE, |object| self.fetch_object(store, object)).await?;
        let draft = tempfile::tempdir_in(&drafts).cannot(what)?;
        let files = draft.path().join(FILES);
        let link = |(place, object): (&String, &Object)| {
            let to = files.join(place);
            let linked =
                fs::create_dir_all(to.with_file_name("")).and_then(|()| fs::hard_link(self.object_path(object), to));
            linked.map_err(|cause| refusal(format!("cannot put {place} into the cache: {cause}")))
        };
        manifest.folders.iter().try_for_each(|place| fs::create_dir_all(files.join(place))).cannot(what)?;
        manifest.files.iter().try_for_each(link)?;
        fs::write(draft.path().join(MANIFEST), bytes).cannot(what)?;
        let folder = self.show_folder(version)?;
        fs::remove_dir_all(&folder).ok();
        fs::rename(draft.path(), &folder).cannot(what)?;
        Ok(folder.join(FILES).join(manifest.show))
    }

    async fn fetch_object(&self, store: &Store, object: Object) -> Result<()> {
        let what = "write to the cache";
        let mut draft = tempfile::NamedTempFile::new_in(self.folder.join("drafts")).cannot(what)?;
        store.get(&object.hash, object.size, &mut draft).await?;
        // A file that has just changed is taken to be still on its way.
        draft.as_file().set_modified(SystemTime::now() - Duration::from_secs(3600)).cannot(what)?;
        draft.as_file().sync_all().cannot(what)?;
        draft.persist(self.object_path(&object)).map(drop).cannot(what)
    }

    /// Keeps as many of the latest versions as fit beside `wanted`.
    fn make_room(&self, wanted: &Manifest, in_use: &[String]) -> Result<()> {
        let mut kept = Usage::default();
        kept.add(wanted);
        in_use.iter().filter_map(|version| self.manifest(version)).for_each(|manifest| kept.add(&manifest));
        if kept.bytes() > self.limit {
            let [needed, limit] = [kept.bytes(), self.limit].map(|bytes| bytes as f64 / 1e6);
            return Err(refusal(format!(
                "with the show on air it needs {needed:.1} MB, and the cache's limit is {limit:.1} MB"
            )));
        }
        let names = |part| self.folder.join(part).read_dir().into_iter().flatten().flatten();
        let mut others: Vec<_> =
            names("shows").filter(|entry| in_use.iter().all(|own| entry.file_name() != **own)).collect();
        others.sort_by_key(|entry| std::cmp::Reverse(entry.metadata().and_then(|found| found.modified()).ok()));
        for other in others {
            let with = self.manifest(&other.file_name().to_string_lossy()).map(|manifest| {
                let mut with = kept.clone();
                with.add(&manifest);
                with
            });
            match with.filter(|with| with.bytes() <= self.limit) {
                Some(with) => kept = with,
                None => fs::remove_dir_all(other.path()).cannot("make room in the cache")?,
            }
        }
        let unneeded = names("objects").filter(|entry| !kept.sizes.contains_key(&*entry.file_name().to_string_lossy()));
        unneeded.into_iter().try_for_each(|entry| fs::remove_file(entry.path())).cannot("make room in the cache")
    }

    fn manifest(&self, version: &str) -> Option<Manifest> {
        decode(&fs::read(self.show_folder(version).ok()?.join(MANIFEST)).ok()?).ok()
    }

    fn show_folder(&self, version: &str) -> Result<PathBuf> {
        check_hash(version).map(|()| self.folder.join("shows").join(version))
    }

    fn object_path(&self, object: &Object) -> PathBuf {
        self.folder.join("objects").join(&object.hash)
    }
}

#[derive(Clone, Default)]
struct Usage {
    sizes: BTreeMap<String, u64>,
    folders: u64,
}

impl Usage {
    fn add(&mut self, manifest: &Manifest) {
        for Object { hash, size } in manifest.files.values() {
            let known = self.sizes.entry(hash.clone()).or_insert(LEAST_SIZE);
            *known = (*known).max(*size);
        }
        let paths = manifest
            .files
            .keys()
            .flat_map(|place| Path::new(place).parent())
            .chain(manifest.folders.iter().map(Path::new));
        self.folders += BTreeSet::from_iter(paths.flat_map(Path::ancestors)).len() as u64;
    }

    fn bytes(&self) -> u64 {
        self.sizes.values().fold(self.folders * LEAST_SIZE, |sum, &size| sum.saturating_add(size))
    }
}

fn is_whole(path: &Path, object: &Object) -> bool {
    path.metadata().is_ok_and(|found| found.len() == object.size)
}

fn check_hash(hash: &str) -> Result<()> {
    let is_hash = hash.len() == 64 && hash.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
    is_hash.then_some(()).ok_or_else(|| refusal(format!("'{hash:.80}' is not a hash")))
}

fn check(manifest: &Manifest) -> Result<()> {
    if manifest.files.len() + manifest.folders.len() > MOST_FILES {
        return Err(refusal(format!("it is past the limit of {MOST_FILES} files")));
    }
    // Windows reads a colon as a drive or a stream of a file.
    let leads_out = |place: &&String| {
        place.len() > 1024
            || (cfg!(windows) && place.contains(':'))
            || Path::new(place).components().any(|part| !matches!(part, Component::Normal(_)))
    };
    if let Some(place) = manifest.files.keys().chain(&manifest.folders).find(leads_out) {
        return Err(refusal(format!("'{place:.200}' is no path inside the show's folder")));
    }
    if !manifest.files.contains_key(&manifest.show) || Path::new(&manifest.show).components().count() != 1 {
        return Err(refusal("its list of files lacks the show file"));
    }
    manifest.files.values().try_for_each(|object| check_hash(&object.hash))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::messages::encode;

    fn manifest(files: &[(&str, char, u64)]) -> Manifest {
        let file = |&(place, digit, size): &(&str, char, u64)| {
            (place.to_owned(), Object { hash: digit.to_string().repeat(64), size })
        };
        Manifest { show: files[0].0.to_owned(), files: files.iter().map(file).collect(), folders: Vec::new() }
    }

    #[test]
    fn a_list_of_files_cannot_lead_out_of_its_folder() {
        assert_eq!(check(&manifest(&[("a.toml", 'a', 1), ("影片/b c.mp4", 'b', 1)])), Ok(()));
        for (place, digit) in [("../b", 'b'), ("/b", 'b'), ("b/../../c", 'b'), ("b", '.')] {
            assert!(check(&manifest(&[("a.toml", 'a', 1), (place, digit, 1)])).is_err(), "{place}");
        }
    }

    #[test]
    fn room_is_made_of_shows_that_are_not_in_use() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::open(folder.path(), 250_000).unwrap();
        let [on_air, old] = ['a', 'b'].map(|digit| {
            let (version, manifest) = (digit.to_string().repeat(64), manifest(&[("a.toml", digit, 100_000)]));
            fs::create_dir(cache.show_folder(&version).unwrap()).unwrap();
            fs::write(cache.show_folder(&version).unwrap().join(MANIFEST), encode(&manifest)).unwrap();
            fs::write(folder.path().join("objects").join(&version), "").unwrap();
            version
        });
        let is_kept =
            |version: &String| ["shows", "objects"].map(|part| folder.path().join(part).join(version).exists());
        let room_for = |size| cache.make_room(&manifest(&[("a.toml", 'c', size)]), std::slice::from_ref(&on_air));
        room_for(10_000).unwrap();
        assert!(room_for(200_000).unwrap_err().to_string().contains("limit"));
        assert_eq!([is_kept(&on_air), is_kept(&old)], [[true; 2]; 2]);
        room_for(100_000).unwrap();
        assert_eq!([is_kept(&on_air), is_kept(&old)], [[true; 2], [false; 2]]);
    }

    #[test]
    fn a_folder_with_other_files_or_another_node_is_refused() {
        let [used, own] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        fs::write(used.path().join("notes.txt"), "").unwrap();
        assert!(Cache::open(used.path(), 1).is_err());
        let first = Cache::open(own.path(), 1).unwrap();
        assert!(Cache::open(own.path(), 1).is_err());
        drop(first);
        assert!(Cache::open(own.path(), 1).is_ok());
    }
}
