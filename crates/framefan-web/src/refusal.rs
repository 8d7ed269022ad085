use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use framefan::ErrorKind;

/// An HTTP error, whose body is `{"error": message}`.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub status: StatusCode,
    message: String,
}

impl Refusal {
    pub(crate) fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, message: message.to_string() }
    }
}

impl From<framefan::Error> for Refusal {
    fn from(error: framefan::Error) -> Self {
        let is_wrong = error.kind() == ErrorKind::Invalid;
        Self::new(if is_wrong { StatusCode::BAD_REQUEST } else { StatusCode::SERVICE_UNAVAILABLE }, error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(serde_json::json!({ "error": self.message }))).into_response()
    }
}
