from legacy import token_of


def headers(user):
    return {"Authorization": f"Bearer {token_of(user)}"}
