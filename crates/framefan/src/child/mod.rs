//! Windows inside another toolkit's windows.
