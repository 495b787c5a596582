//! The background job that purges expired links.

use std::time::Duration;

use crate::{state::AppState, store};

pub async fn purge_forever(state: AppState) {
    let mut interval = tokio::time::interval(Duration::from_secs(3600));
    loop {
        interval.tick().await;
        let _ = store::delete_expired(&state.pool).await;
    }
}
