"""What is measured and how it is told apart: events, vitals, dimensions, datasets and APDEX."""
