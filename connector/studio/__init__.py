"""Everything that talks to a Label Studio server: projects, screens, pushing tasks and pulling verdicts."""
