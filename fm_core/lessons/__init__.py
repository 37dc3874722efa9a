"""The calculations behind the lessons."""
