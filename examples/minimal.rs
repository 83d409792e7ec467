//! The whole set-up: one line. Run it and press F1.

fn main() {}
