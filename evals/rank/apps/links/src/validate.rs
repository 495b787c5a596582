//! Which URLs may be shortened.

use crate::error::AppError;

const BLOCKED_DOMAINS: [&str; 1] = ["spam.example.test"];

pub fn validate_url(target: &str) -> Result<(), AppError> {
    let url = url::Url::parse(target).map_err(|_| AppError::InvalidUrl)?;
    match url.host_str() {
        Some(host) if BLOCKED_DOMAINS.contains(&host) => Err(AppError::InvalidUrl),
        _ => Ok(()),
    }
}
