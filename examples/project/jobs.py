from legacy import token_of


def export_job(user):
    return {"queue": "exports", "token": token_of(user)}
