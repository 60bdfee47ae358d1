"""JIT compilation, threads, memory, limits and paths."""
