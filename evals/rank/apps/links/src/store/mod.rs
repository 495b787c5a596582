mod clicks;
mod keys;
mod links;

pub use clicks::{clicks_per_day, record_click};
pub use keys::key_owner;
pub use links::{delete_expired, delete_link, find_target, insert_link};
