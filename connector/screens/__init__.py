"""What reviewers see: the labelling configs, and each stored task as Label Studio imports it."""
