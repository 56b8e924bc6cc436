"""Our models, which go beyond the papers."""
