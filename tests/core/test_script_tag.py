from rumline_core.script_tag import script_tag


def test_under_a_path_the_tag_names_its_endpoint():
    assert script_tag("https://example.com/stats", 'a"b') == (
        '<script async src="https://example.com/stats/rumline.js" '
        'data-endpoint="https://example.com/stats/beacon" '
        'data-app="a&quot;b" data-release="1.0.0"></script>'
    )
    assert "data-endpoint" not in script_tag("https://rum.example.com:8470", "shop")
