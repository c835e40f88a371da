"""The new home of session tokens."""

_tokens = {"ada": "rotated-token"}


def token_of(user):
    return _tokens[user]
