"""Runs redden on the cases of the corpus. It knows the kinds of case, and no case by name."""
