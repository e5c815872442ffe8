"""Locks, careful writes and child processes: all that differs by operating system."""
