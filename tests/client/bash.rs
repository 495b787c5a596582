//! Bash output, as the model gets it.
