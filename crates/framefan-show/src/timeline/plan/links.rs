//! From links as they are written to ones that can fire, with their conditions checked against the clips' state.

use super::{ClipPlan, Finding, LinkPlan, Planner};
use crate::timeline::{
    Inherit, Link,
    condition::{BUILT_IN, Condition},
    problems::{At, unknown},
    recipe::Recipe,
};
use framefan::Parameter;
use framefan_time::Passage;
use std::sync::Arc;

impl Planner<'_> {
    pub(super) fn link(&mut self, at: &At, link: &Link) -> LinkPlan {
        for (key, is_absent) in [("from", link.from.is_empty()), ("to", link.to.is_empty())] {
            if is_absent {
                self.problems.error(at.and(key), format!("a link needs `{key}`, with a clip's name"));
            }
        }
        let from =
            (link.from != ["*"]).then(|| link.from.iter().filter_map(|name| self.find(at.and("from"), name)).collect());
        let to = (!link.to.is_empty()).then(|| self.find(at.and("to"), &link.to)).flatten().unwrap_or(0);
        let cue = link.cue.as_ref().map(|name| {
            self.problems.check_name(at.and("cue"), name);
            *self.cue_numbers.entry(name.clone()).or_insert_with(|| {
                self.cues.push(name.clone());
                self.cues.len() - 1
            })
        });
        let fade = self.milliseconds(at.and("fade"), link.fade.unwrap_or(link.transition.is_some().into()));
        let hold = link.hold.map_or(fade / 2, |seconds| self.milliseconds(at.and("hold"), seconds));
        let passage = Passage { from, to, at: self.milliseconds(at.and("at"), link.at), fade, hold, cue };

        let text = link.when.as_deref().or(cue.is_none().then_some("ended"));
        let condition = text.and_then(|text| {
            let condition =
                self.condition(text, &passage).map_err(|cause| format!("bad condition \"{text:.80}\": {cause}"));
            self.problems.keep(at.and("when"), condition)
        });
        LinkPlan {
            passage,
            condition,
            transition: self.transition(at, link),
            inherit: link.inherit.clone().unwrap_or(Inherit::All(true)),
        }
    }

    pub(super) fn transition(&mut self, at: &At, link: &Link) -> Option<Recipe> {
        let folder = &self.show.folder;
        let transition = (link.transition.as_ref()).map(|path| {
            Recipe::new(folder, path, self.openers, at.and("transition"), self.problems).with(folder, &link.set)
        });
        match &transition {
            Some(recipe) if !recipe.is_shader() => {
                self.problems
                    .error(at.and("transition"), "a transition is a .glsl or .fs file; leave it out for a plain mix");
            }
            None if !link.set.is_empty() => {
                self.problems.error(at.and("set"), "`set` is for a `transition`, and this link has none")
            }
            _ => {}
        }
        transition
    }

    fn condition(&mut self, text: &str, passage: &Passage) -> Result<Condition, String> {
        let condition = Condition::new(text)?;
        let mut forms = Vec::new();
        for name in &Vec::from_iter(condition.state_names().map(str::to_owned)) {
            let findings = match (&passage.from, self.everywhere.get(name)) {
                (Some(from), _) => self.look_for(name, from.iter().copied()),
                (None, Some(known)) => known.clone(),
                (None, None) => {
                    let findings = self.look_for(name, 0..self.clips.len());
                    self.everywhere.insert(name.to_owned(), findings.clone());
                    findings
                }
            };
            let left = findings.iter().filter(|&&(_, first, is_alone)| !is_alone || passage.leaves(first));
            let found = left.filter_map(|(found, ..)| found.clone().transpose()).collect::<Result<Vec<_>, _>>()?;
            if found.is_empty() {
                return Ok(condition);
            }
            forms.push(found);
        }
        for round in 0..forms.iter().map(Vec::len).max().unwrap_or(1) {
            condition.check(&Vec::from_iter(forms.iter().map(|found| found[round % found.len()].clone())))?;
        }
        Ok(condition)
    }

    /// One finding for each form that `name` has in these clips.
    fn look_for(&mut self, name: &str, clips: impl Iterator<Item = usize>) -> Arc<[Finding]> {
        let form = |found: &Result<Option<Parameter>, String>| {
            found.as_ref().ok().map(|found| found.as_ref().map(|known| (known.kind, known.value.len())))
        };
        let mut findings = Vec::<Finding>::new();
        for clip in clips {
            let found = self.state_of(clip, name);
            match findings.iter_mut().find(|(known, ..)| form(known) == form(&found)) {
                // Two that lack it are enough: one may be the clip that the link leads to.
                Some((Err(_), ..)) => {
                    findings.push((found, clip, false));
                    break;
                }
                Some((.., is_alone)) => *is_alone = false,
                None => findings.push((found, clip, true)),
            }
        }
        findings.into()
    }

    /// A shader's parameter that a condition names becomes declared state, known before the clip
    /// loads. `None` if the shader cannot be opened, which has its own report.
    pub(super) fn state_of(&mut self, clip: usize, name: &str) -> Result<Option<Parameter>, String> {
        let ClipPlan { name: clip, recipe, state, .. } = &mut self.clips[clip];
        if let Some(declared) = state.iter().find(|parameter| parameter.name == name) {
            return Ok(Some(declared.clone()));
        }
        if recipe.layers.as_ref().is_some_and(|layers| layers.may_have(name)) {
            return Ok(None);
        }
        let open = || {
            if recipe.is_shader() {
                crate::shader::parameters(recipe.source.as_ref(), &recipe.settings, recipe.openers).ok()
            } else {
                Some(Vec::new())
            }
        };
        let Some(own) = self.parameters.entry(recipe.clone()).or_insert_with(open) else { return Ok(None) };
        match own.iter().find(|parameter| parameter.name == name) {
            Some(parameter) => Ok(Some(Arc::make_mut(state).push_mut(parameter.clone()).clone())),
            None => {
                let known = state.iter().chain(own.iter()).map(|parameter| parameter.name.as_str()).chain(BUILT_IN);
                Err(format!("in clip '{clip}' {}", unknown("state", name, known)))
            }
        }
    }
}
