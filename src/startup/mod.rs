//! Trims what every request carries: tool schemas, and the lists of skills and agents.
