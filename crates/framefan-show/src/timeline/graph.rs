//! A show's links, for people to look at.

use super::{Link, Show};
use framefan::{Edge, Graph};
use std::fmt::Write;

pub(super) fn of(show: &Show, cues: Vec<String>) -> Graph {
    let mut graph = Graph::default();
    let others = show.clips.keys().filter(|name| Some(*name) != show.start.as_ref());
    graph.clips = show.start.iter().chain(others).cloned().collect();
    graph.cues = cues;
    for (index, cue) in show.cues.iter().enumerate() {
        let listed = graph.cue_list.push_mut(Default::default());
        (listed.name, listed.clip) = (cue.title(index), cue.clip.clone());
    }
    for link in &show.links {
        for from in &link.from {
            let edge = graph.links.push_mut(Edge::default());
            edge.from = from.clone();
            edge.to = link.to.clone();
            edge.label = label(link);
            edge.cue.clone_from(&link.cue);
        }
    }
    graph
}

fn label(link: &Link) -> String {
    match (&link.cue, &link.when) {
        (Some(cue), Some(when)) => format!("cue {cue} if {when}"),
        (Some(cue), None) => format!("cue {cue}"),
        (None, Some(when)) => when.clone(),
        (None, None) => "ended".to_owned(),
    }
}

/// In Graphviz's language, with the first clip marked.
pub(super) fn dot(graph: &Graph) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;"));
    let mut dot = "digraph show {\n  rankdir=LR;\n  node [shape=box, style=rounded, fontname=sans];\n  edge [fontname=sans, fontsize=11];\n".to_owned();
    for (index, clip) in graph.clips.iter().enumerate() {
        writeln!(dot, "  {}{};", quoted(clip), if index == 0 { " [peripheries=2]" } else { "" }).ok();
    }
    if graph.links.iter().any(|link| link.from == "*") {
        dot += "  \"*\" [label=\"any clip\", style=dashed];\n";
    }
    for Edge { from, to, label, .. } in &graph.links {
        writeln!(dot, "  {} -> {} [label={}];", quoted(from), quoted(to), quoted(label)).ok();
    }
    dot + "}\n"
}
