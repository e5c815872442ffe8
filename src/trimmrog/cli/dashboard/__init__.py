"""What `trimmrog tail` shows. It only reads, and takes no lock that a cycle needs."""
