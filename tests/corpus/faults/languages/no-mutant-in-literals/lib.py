def a(s):
    x = s.rstrip(b"=")
    y = f"<{s}>"
    use(x, y)
