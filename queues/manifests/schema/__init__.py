"""The fields of each kind that scheduling reads. A field typed `Unread` is known to exist and is skipped."""
