"""From the bytes of a dump to typed, validated objects that read the same in every API version."""
