//! Creating and deleting short links.

use axum::{extract::{Path, State}, http::HeaderMap};

use crate::{auth::require_api_key, error::AppError, slug::generate_slug, state::AppState, store, validate::validate_url};

pub async fn shorten(State(state): State<AppState>, headers: HeaderMap, target: String) -> Result<String, AppError> {
    require_api_key(&state, &headers).await?;
    validate_url(&target)?;
    let slug = generate_slug();
    store::insert_link(&state.pool, &slug, &target).await?;
    Ok(slug)
}

pub async fn remove(State(state): State<AppState>, Path(slug): Path<String>) -> Result<(), AppError> {
    Ok(store::delete_link(&state.pool, &slug).await?)
}
