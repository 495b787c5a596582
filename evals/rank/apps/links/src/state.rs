//! What every handler shares.

use crate::{cache::LinkCache, config::Config};

#[derive(Clone)]
pub struct AppState {
    pub pool: sqlx::PgPool,
    pub cache: LinkCache,
}

impl AppState {
    pub async fn connect(config: &Config) -> sqlx::Result<Self> {
        let pool = sqlx::PgPool::connect(&config.database_url).await?;
        Ok(Self { pool, cache: LinkCache::new(config.cache_capacity) })
    }
}
