"""Which stage of which name did a release slow down?"""
