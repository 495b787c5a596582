//! Sending a visitor on to the target.

use axum::{extract::{Path, State}, response::Redirect};

use crate::{error::AppError, state::AppState, store};

pub async fn follow(State(state): State<AppState>, Path(slug): Path<String>) -> Result<Redirect, AppError> {
    let target = match state.cache.get(&slug) {
        Some(target) => target,
        None => store::find_target(&state.pool, &slug).await?.ok_or(AppError::NotFound)?,
    };
    store::record_click(&state.pool, &slug, None).await?;
    state.cache.put(slug, target.clone());
    Ok(Redirect::permanent(&target))
}
