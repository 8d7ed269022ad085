//! Names such as `frame%04d.png` and `frame####.png`, which stand for a run of files.

use std::path::{Path, PathBuf};

/// The files that `pattern` stands for, by their numbers. None if it is no pattern, or a file's own name.
pub(crate) fn files(pattern: &Path) -> Vec<PathBuf> {
    let Some((before, after)) =
        pattern.file_name().and_then(|name| split(name.to_str()?)).filter(|_| !pattern.exists())
    else {
        return Vec::new();
    };
    let folder = pattern.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(".".as_ref());
    let numbered = std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| {
        let name = entry.file_name().into_string().ok()?.to_lowercase();
        let digits = name.strip_prefix(&before.to_lowercase())?.strip_suffix(&after.to_lowercase())?;
        let number: u64 = digits.parse().ok().filter(|_| !digits.starts_with('+'))?;
        Some((number, entry.path())).filter(|(_, path)| path.is_file())
    });
    let mut files: Vec<_> = numbered.collect();
    files.sort();
    files.into_iter().map(|(_, path)| path).collect()
}

/// What stands before the number, and after it.
fn split(name: &str) -> Option<(&str, &str)> {
    let printf = name.rmatch_indices('%').find_map(|(at, _)| {
        Some((&name[..at], name[at + 1..].trim_start_matches(|c: char| c.is_ascii_digit()).strip_prefix('d')?))
    });
    printf.or_else(|| name.rsplit_once('#').map(|(before, after)| (before.trim_end_matches('#'), after)))
}
