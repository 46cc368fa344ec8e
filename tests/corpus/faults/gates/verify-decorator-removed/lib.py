def admin_only(f):
    def wrapped(user, account):
        if user != "admin":
            raise PermissionError(user)
        return f(user, account)
    return wrapped


# @invariant admin-wipes: only an admin can wipe an account
@admin_only
def wipe(user, account):
    account.clear()
