"""One module for each source of opinions. To add one, implement `Source`, and make it in `spanmend.rank.scanning`."""
