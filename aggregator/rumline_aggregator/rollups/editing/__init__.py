"""The statements that delete or rename stored measurements, in raw rows and in rollups."""
