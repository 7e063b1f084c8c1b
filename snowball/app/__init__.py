"""What a person types or clicks."""
