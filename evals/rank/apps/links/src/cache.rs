//! Recently used targets, so that a redirect seldom needs the database.

use std::sync::{Arc, Mutex};

#[derive(Clone)]
pub struct LinkCache(Arc<Mutex<lru::LruCache<String, String>>>);

impl LinkCache {
    pub fn new(capacity: usize) -> Self {
        Self(Arc::new(Mutex::new(lru::LruCache::new(capacity.try_into().unwrap()))))
    }

    pub fn get(&self, slug: &str) -> Option<String> {
        self.0.lock().unwrap().get(slug).cloned()
    }

    pub fn put(&self, slug: String, target: String) {
        self.0.lock().unwrap().put(slug, target);
    }
}
