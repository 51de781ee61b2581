"""Keeps the developer's own server and settings away from tests and benchmarks."""

import os


def forget_own_settings():
    """For this process and all that it starts. SPANMEND_TEST_* variables are meant for the tests, and stay."""
    for name in list(os.environ):
        if name.startswith(("LABEL_STUDIO_", "SPANMEND_", "GITHUB_")) and not name.startswith("SPANMEND_TEST_"):
            del os.environ[name]
