//! A shader, translated for a browser's page.
