//! From the cue list as it is written to one that can be played.

use super::{CuePlan, Follow, LinkPlan, Planner};
use crate::timeline::{
    Cue, Inherit, Link, Value,
    problems::At,
    state::{converted, declare},
};
use framefan::Parameter;
use framefan_time::Passage;
use std::{collections::HashSet, sync::Arc};

impl Planner<'_> {
    pub(super) fn cue_list(&mut self, start: usize) -> Vec<CuePlan> {
        let (show, mut names) = (self.show, HashSet::new());
        let mut on_air = Some(start).filter(|_| !self.clips.is_empty());
        let mut plan = |(index, cue): (usize, &Cue)| {
            let at = At::of("cues").and(index);
            let name = cue.title(index);
            self.problems.check_name(at.and("name"), &name);
            if !names.insert(name.clone()) {
                self.problems.error(at.and("name"), format!("another cue is called '{name:.80}'"));
            }
            on_air = cue.clip.as_ref().map_or(on_air, |name| self.find(at.and("clip"), name));
            self.cue(&at, name, cue, on_air)
        };
        show.cues.iter().enumerate().map(&mut plan).collect()
    }

    /// `on_air` is its clip, or that of the cues before it.
    fn cue(&mut self, at: &At, name: String, cue: &Cue, on_air: Option<usize>) -> CuePlan {
        let fade = cue.fade.or(cue.transition.is_some().then_some(1.0)).or(self.show.fade).unwrap_or(0.0);
        let link = on_air.filter(|_| cue.clip.is_some()).map(|to| {
            let passage = Passage {
                to,
                at: self.milliseconds(at.and("at"), cue.at),
                fade: self.milliseconds(at.and("fade"), fade),
                ..Passage::default()
            };
            let transition = self.transition(at, &Link { transition: cue.transition.clone(), ..Link::default() });
            Arc::new(LinkPlan { passage, condition: None, transition, inherit: Inherit::All(true) })
        });
        if cue.clip.is_none() && (cue.fade.is_some() || cue.transition.is_some() || cue.at != 0.0) {
            self.problems.error(at.clone(), "`fade`, `transition` and `at` are for a cue with a `clip`");
        }
        let follow = cue.follow.as_ref().and_then(|follow| match follow {
            &Value::Number(seconds) => Some(Follow::After(self.milliseconds(at.and("follow"), seconds))),
            Value::Text(word) if word.eq_ignore_ascii_case("end") => Some(Follow::End),
            _ => self.problems.keep(at.and("follow"), Err("follow is seconds, or \"end\"")),
        });
        let mut state = Vec::new();
        for (name, value) in &cue.state {
            let known = on_air.map_or(Ok(None), |clip| self.state_of(clip, name));
            let parameter = known.and_then(|known| {
                let given = match &known {
                    Some(known) if known.text.is_some() => Parameter::of_text(name, value.to_string()),
                    _ => declare(name, value, true)?,
                };
                known.map_or(Ok(given.clone()), |known| converted(&known, &given).map_err(|error| error.to_string()))
            });
            state.extend(self.problems.keep(at.and("state").and(name), parameter));
        }
        let osc = cue.osc.iter().enumerate();
        let osc =
            osc.filter_map(|(index, message)| self.problems.keep(at.and("osc").and(index), message.encode())).collect();
        CuePlan { name, link, osc, wait: self.milliseconds(at.and("wait"), cue.wait), follow, state }
    }
}
