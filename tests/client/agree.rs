//! What tare assumes of the client.
