//! Errors, and the status code of each.

use axum::{http::StatusCode, response::{IntoResponse, Response}};

pub enum AppError {
    NotFound,
    InvalidUrl,
    Unauthorized,
    Database(sqlx::Error),
}

impl IntoResponse for AppError {
    fn into_response(self) -> Response {
        match self {
            Self::NotFound => StatusCode::NOT_FOUND,
            Self::InvalidUrl => StatusCode::BAD_REQUEST,
            Self::Unauthorized => StatusCode::UNAUTHORIZED,
            Self::Database(_) => StatusCode::INTERNAL_SERVER_ERROR,
        }
        .into_response()
    }
}
