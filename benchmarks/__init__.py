"""Run each as `python -m benchmarks.NAME`, so that none sees the developer's own server or settings."""

from tests.environment import forget_own_settings

forget_own_settings()
