//! What a field held across many records.
