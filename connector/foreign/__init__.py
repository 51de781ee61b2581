"""The way back from a Label Studio project that spanmend did not make: its annotations as changes to a corpus."""
