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
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::UnknownOutput => StatusCode::NOT_FOUND,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::new(status, error)
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        (self.status, Json(serde_json::json!({ "error": self.message }))).into_response()
    }
}
