# guard guards itself, with the code of this checkout. After the README's set-up, run `guard init` with .venv active.
repos:
  - repo: local
    hooks:
      - id: guard
        name: guard
        entry: guard hook runner --strict
        language: system
        always_run: true
        pass_filenames: false
        verbose: true
        stages: [pre-commit, pre-merge-commit, pre-push]
