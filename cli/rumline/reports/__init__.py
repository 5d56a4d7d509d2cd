"""What the commands that read the admin API print."""
