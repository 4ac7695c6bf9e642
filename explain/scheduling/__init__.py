"""Why a project plan is as it is."""
