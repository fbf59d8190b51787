"""The back end writes LLVM IR for a target CPU, and turns it into loaded machine code."""
