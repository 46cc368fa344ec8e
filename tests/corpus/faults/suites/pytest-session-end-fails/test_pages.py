from pages import titles


def test_titles(matches):
    for title in titles(2):
        matches(title)
