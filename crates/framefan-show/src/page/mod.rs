//! What a browser's page needs to draw a source itself.
