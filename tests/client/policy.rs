//! Replay beside the ledger.
