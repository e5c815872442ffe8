"""Frameworks of Rust."""
