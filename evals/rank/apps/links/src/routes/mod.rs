//! The router.

mod manage;
mod redirect;
mod stats;

use axum::{Router, routing::{delete, get, post}};

pub fn router(state: crate::state::AppState) -> Router {
    Router::new()
        .route("/links", post(manage::shorten))
        .route("/links/{slug}", delete(manage::remove))
        .route("/links/{slug}/stats", get(stats::daily_stats))
        .route("/{slug}", get(redirect::follow))
        .with_state(state)
}
