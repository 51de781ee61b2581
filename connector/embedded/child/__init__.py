"""What runs inside the embedded server's own process. Nothing else imports Django or Label Studio."""
