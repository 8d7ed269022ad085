use super::{file::Reading, nesting, plan::Plan};
use crate::base::Openers;

impl Reading {
    /// The show as far as it makes sense. What does not is added to the problems.
    pub(crate) fn plan(&mut self, openers: Openers) -> Option<Plan> {
        let plan = self.is_readable.then(|| Plan::new(&self.show, openers, &mut self.problems))?;
        nesting::check(&self.path, &self.show, openers, &mut self.problems);
        Some(plan)
    }
}
