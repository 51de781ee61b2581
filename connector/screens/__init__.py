"""What reviewers see: the labelling config, and each stored task as Label Studio imports it."""
