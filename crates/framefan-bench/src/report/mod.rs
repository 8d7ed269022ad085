//! The files that a benchmark leaves.

mod charts;
mod html;
mod table;

use super::{results::Results, verdict};
use anyhow::{Context, Result};
use framefan_show::WholeFile;
use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

const RESULTS: &str = "results.json";

pub(super) struct Folder {
    path: PathBuf,
    /// Whether `results.json` is this benchmark's, and not an earlier one's.
    is_ours: bool,
}

impl Folder {
    /// Better to learn now than after hours that nothing can be written.
    pub(super) fn new(path: &Path) -> Result<Self> {
        std::fs::create_dir_all(path).with_context(|| format!("cannot create the folder {}", path.display()))?;
        WholeFile::create(path.join(RESULTS))?;
        Ok(Self { path: path.to_owned(), is_ours: false })
    }

    /// Stores the results so far. Earlier ones may have taken hours, so they get another name.
    pub(super) fn keep(&mut self, results: &Results) -> Result<()> {
        let path = self.path.join(RESULTS);
        let text = serde_json::to_string(results)? + "\n";
        if !std::mem::replace(&mut self.is_ours, true) && std::fs::read(&path).is_ok_and(|old| old != text.as_bytes()) {
            let mut names = (1..).map(|number| self.path.join(format!("results-{number}.json")));
            names.find(|name| !name.exists()).map(|free| std::fs::rename(&path, free)).transpose()?;
        }
        Ok(WholeFile::create(path)?.write(text)?)
    }

    pub(super) fn finish(mut self, results: &Results) -> Result<()> {
        self.keep(results)?;
        WholeFile::create(self.path.join("results.csv"))?.write(table::csv(results)?)?;
        let page = self.path.join("report.html");
        WholeFile::create(&page)?.write(html::page(results)?)?;
        let unrun = not_run(results).into_iter().map(|line| format!("Not run: {line}"));
        let lines = unrun.chain(caveats(results)).chain(verdict::recommend(&results.cases));
        lines.for_each(|line| crate::console::print(&line));
        crate::console::print(&format!("The report is {}", page.display()));
        Ok(())
    }
}

/// One line for each setup and reason.
fn not_run(results: &Results) -> Vec<String> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for case in &results.cases {
        case.not_run.iter().for_each(|reason| groups.entry((&case.setup, reason)).or_default().push(case));
    }
    let lines = groups.into_iter().map(|((setup, reason), cases)| {
        let mut scenes: Vec<_> = cases.iter().map(|case| case.scene.as_str()).collect();
        scenes.dedup();
        let counts = std::collections::BTreeSet::from_iter(cases.iter().map(|case| case.windows));
        let counts: Vec<_> = counts.iter().map(usize::to_string).collect();
        format!("{setup} ({} x{}): {reason}", scenes.join(", "), counts.join(","))
    });
    let offscreen = results.offscreen.iter();
    lines
        .chain(offscreen.filter_map(|line| Some(format!("{}, {}: {}", line.group, line.name, line.not_run.as_ref()?))))
        .collect()
}

fn caveats(results: &Results) -> Vec<String> {
    let caveats = [
        (results.method.is_debug_build, "A debug build made these figures, so they are not fair."),
        (!results.is_complete, "The benchmark was cut short, so some cases have one run or none."),
        (results.adapter.software, "The adapter is software. These figures say little about a GPU."),
    ];
    caveats.into_iter().filter(|(holds, _)| *holds).map(|(_, words)| words.to_owned()).collect()
}
