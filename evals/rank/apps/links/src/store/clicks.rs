//! The table of clicks.

use sqlx::{PgPool, Result, query, query_as};

pub async fn record_click(pool: &PgPool, slug: &str, referrer: Option<&str>) -> Result<()> {
    let insert = "insert into clicks values ($1, extract(epoch from now()), $2)";
    query(insert).bind(slug).bind(referrer).execute(pool).await.map(drop)
}

pub async fn clicks_per_day(pool: &PgPool, slug: &str) -> Result<Vec<(i64, i64)>> {
    query_as("select at / 86400, count(*) from clicks where slug = $1 group by 1").bind(slug).fetch_all(pool).await
}
