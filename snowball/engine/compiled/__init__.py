"""What the kernels are made with: compilation, its disk cache, raw memory, bits and vectors."""
