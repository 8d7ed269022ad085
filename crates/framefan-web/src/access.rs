//! Who may do what.

use crate::refusal::Refusal;
use axum::http::StatusCode;

/// Each may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Role {
    View,
    Operate,
    Edit,
}

impl Role {
    pub(crate) const ALL: [Self; 3] = [Self::View, Self::Operate, Self::Edit];

    pub(crate) fn require(self, needed: Self) -> Result<(), Refusal> {
        let lack = if needed == Self::Edit { "this token does not allow editing" } else { "this token is for viewing" };
        (self >= needed).then_some(()).ok_or_else(|| Refusal::new(StatusCode::FORBIDDEN, lack))
    }
}
