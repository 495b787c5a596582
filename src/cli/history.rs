//! The arguments that choose transcripts, shared by the reports.
