"""The build score: one number from 0 to 1 for a build across many pages, lower being better."""
