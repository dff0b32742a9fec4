"""The files that users commit: reviews, the baseline and golden cases."""
