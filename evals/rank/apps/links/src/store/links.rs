//! The table of links.

use sqlx::{PgPool, Result, query, query_scalar};

pub async fn insert_link(pool: &PgPool, slug: &str, target: &str) -> Result<()> {
    query("insert into links values ($1, $2)").bind(slug).bind(target).execute(pool).await.map(drop)
}

pub async fn find_target(pool: &PgPool, slug: &str) -> Result<Option<String>> {
    query_scalar("select target from links where slug = $1").bind(slug).fetch_optional(pool).await
}

pub async fn delete_link(pool: &PgPool, slug: &str) -> Result<()> {
    query("delete from links where slug = $1").bind(slug).execute(pool).await.map(drop)
}

pub async fn delete_expired(pool: &PgPool) -> Result<()> {
    query("delete from links where expires_at < extract(epoch from now())").execute(pool).await.map(drop)
}
