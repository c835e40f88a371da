import shutil

from killing import kills


def test_killing_install(repo):
    hook, script = repo.root / ".git/hooks/pre-commit", "#!/bin/sh\necho earlier\n"

    def reset(_):
        shutil.rmtree(hook.parent, ignore_errors=True)
        repo.put({hook: script})
        hook.chmod(0o755)

    for _ in kills(repo, ["install"], reset):
        assert repo.call(".git/hooks/pre-commit").out == "earlier\n"
        repo.guard("install")
        assert repo.call(".git/hooks/pre-commit").out == "earlier\n"
        assert not list(hook.parent.glob("*.guard-tmp"))
