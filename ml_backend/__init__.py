USER = "spanmend"
"""The name in the backend's basic authentication; the password is the secret."""
