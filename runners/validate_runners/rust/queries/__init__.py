"""What the guard asks about Rust."""
