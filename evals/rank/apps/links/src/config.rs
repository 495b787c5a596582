//! Settings from environment variables.

pub struct Config {
    pub port: u16,
    pub database_url: String,
    pub cache_capacity: usize,
}

impl Config {
    pub fn from_env() -> Self {
        Self {
            port: 8080,
            database_url: std::env::var("DATABASE_URL").unwrap_or_default(),
            cache_capacity: 10_000,
        }
    }
}
