//! Checking the API key of a request.

use crate::{error::AppError, state::AppState, store};

pub async fn require_api_key(state: &AppState, headers: &axum::http::HeaderMap) -> Result<String, AppError> {
    let key = headers.get("x-api-key").ok_or(AppError::Unauthorized)?;
    let digest = sha256::digest(key.as_bytes());
    store::key_owner(&state.pool, &digest).await?.ok_or(AppError::Unauthorized)
}
