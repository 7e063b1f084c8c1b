"""The original Snowball's protocol: an engine and an interface that talk through files in a folder."""
