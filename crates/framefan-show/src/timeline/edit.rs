//! Where the clip on air is in an edited show.

use super::{
    Inherit,
    condition::Condition,
    plan::{LinkPlan, Plan},
};
use framefan::Edge;
use framefan_time::Passage;
use std::sync::Arc;

/// By its name, or else as the same source under a name that is new.
pub(super) fn find_again(old: &Plan, clip: usize, new: &Plan) -> Option<usize> {
    let clip = &old.clips[clip];
    new.clip_named(&clip.name).or_else(|| {
        new.clips.iter().position(|other| other.recipe == clip.recipe && old.clip_named(&other.name).is_none())
    })
}

pub(super) fn is_another_show(old: &Plan, new: &Plan) -> bool {
    new.clips.iter().all(|clip| old.clip_named(&clip.name).is_none())
}

/// `new` with a clip that it no longer has as its last, and the ways out of that which still lead
/// somewhere. If there is none, the clip is left as the first one is, or for that one at its end.
pub(super) fn with_removed(old: &Plan, clip: usize, new: &Plan) -> Plan {
    let mut plan = new.clone();
    let kept = plan.clips.len();
    let name = &plan.clips.push_mut(old.clips[clip].clone()).name.clone();
    let graph = Arc::make_mut(&mut plan.graph);
    graph.clips.push(name.clone());

    let own = old.links.iter().filter(|link| link.passage.from.is_some() && link.passage.leaves(clip));
    let mut exits: Vec<_> = own
        .filter_map(|link| Some((link.clone(), new.clip_named(&old.clips[link.passage.to].name)?, &old.graph.cues)))
        .collect();
    if exits.is_empty() && new.links.iter().all(|link| link.passage.from.is_some()) {
        let at_end = LinkPlan {
            passage: Passage::default(),
            condition: Condition::new("ended").ok(),
            transition: None,
            inherit: Inherit::All(true),
        };
        let of_first = new.links.iter().filter(|link| link.passage.leaves(new.start) && link.passage.cue.is_some());
        exits.extend(of_first.map(|link| (link.clone(), link.passage.to, &new.graph.cues)));
        exits.push((Arc::new(at_end), new.start, &new.graph.cues));
    }
    for (link, to, cues) in exits {
        let edge = graph.links.push_mut(Edge::default());
        edge.from.clone_from(name);
        edge.to.clone_from(&new.clips[to].name);
        edge.cue = link.passage.cue.map(|cue| cues[cue].clone());
        edge.label = link.passage.cue.map_or("as before".to_owned(), |cue| format!("cue {}", cues[cue]));
        let cue = link.passage.cue.map(|cue| {
            graph.cues.iter().position(|known| *known == cues[cue]).unwrap_or_else(|| {
                graph.cues.push(cues[cue].clone());
                graph.cues.len() - 1
            })
        });
        let passage = Passage { from: Some(vec![kept]), to, cue, ..link.passage };
        plan.links.push(Arc::new(LinkPlan { passage, ..LinkPlan::clone(&link) }));
    }
    plan
}
