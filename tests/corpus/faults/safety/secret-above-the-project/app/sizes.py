def address(url):
    return "at " + url
