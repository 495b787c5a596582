//! Click statistics for a link.

use axum::{Json, extract::{Path, State}};

use crate::{error::AppError, state::AppState, store};

pub async fn daily_stats(State(state): State<AppState>, Path(slug): Path<String>) -> Result<Json<Vec<(i64, i64)>>, AppError> {
    Ok(Json(store::clicks_per_day(&state.pool, &slug).await?))
}
