//! Starts the server and its background job.

use links::{config::Config, jobs, routes, state::AppState};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let config = Config::from_env();
    let state = AppState::connect(&config).await?;
    tokio::spawn(jobs::purge_forever(state.clone()));
    let listener = tokio::net::TcpListener::bind(("0.0.0.0", config.port)).await?;
    Ok(axum::serve(listener, routes::router(state)).await?)
}
