"""When will it start? Many futures of one snapshot, each with its own runtimes and arrivals."""
