//! The table of API keys.

use sqlx::{PgPool, Result, query_scalar};

pub async fn key_owner(pool: &PgPool, digest: &str) -> Result<Option<String>> {
    query_scalar("select owner from api_keys where digest = $1").bind(digest).fetch_optional(pool).await
}
