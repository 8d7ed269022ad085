//! Browser viewers, the operator console, and control by HTTP and OSC.
