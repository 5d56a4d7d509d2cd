"""Is a release slower than another, and in which stage of which name?"""
