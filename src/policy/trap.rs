//! Where the exit trap is set, and which commands it may act on.

use crate::compress;
use crate::config::{self, Config, Part};

/// Only a variable keeps the trap out, so that `tare on` works in a running conversation.
pub fn is_wanted() -> bool {
    let is_forbidden = |part: &Part| config::switch(part.variable()) == Some(false);
    ![Part::Compress, Part::Failures].iter().any(is_forbidden)
}

/// Whether the trap should take a foreground `command` if it fails.
pub fn watches(command: &str, config: &Config) -> bool {
    config.is_on(Part::Failures) && !compress::is_exempt(command, config)
}
