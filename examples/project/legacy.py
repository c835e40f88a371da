"""The old home of session tokens, which no longer gets the rotated ones."""

_tokens = {"ada": "expired-token"}


def token_of(user):
    return _tokens[user]
