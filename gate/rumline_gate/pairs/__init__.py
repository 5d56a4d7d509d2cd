"""The pair gate: two builds measured in turn on one machine, and the verdict on their samples."""
