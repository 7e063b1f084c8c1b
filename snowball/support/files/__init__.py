"""Reading and writing files safely: text as people save it, whole-or-nothing writes, versioned arrays."""
