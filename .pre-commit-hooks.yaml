# Runners pass no deleted files, drop links and split long lists, so these hooks take no file names and ask git.
# `verbose` is what shows warnings, and what was reindexed, when a hook passes.
- &check
  id: guard
  name: guard
  description: Checks skills, scratch, plans and plugins in one process.
  entry: guard hook runner
  language: python
  always_run: true
  pass_filenames: false
  verbose: true
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"

- <<: *check
  id: guard-skills
  name: guard skills
  description: Checks and reindexes changed skills, and keeps guard.lock up to date.
  entry: guard hook runner --only skills

- <<: *check
  id: guard-scratch
  name: guard scratch
  description: Refuses private worker output in .frugal-fable.
  entry: guard hook runner --only scratch

- <<: *check
  id: guard-plans
  name: guard plans
  description: Checks delegation plans.
  entry: guard hook runner --only plans

- <<: *check
  id: guard-plugins
  name: guard plugins
  description: Checks plugin manifests, subagents and commands.
  entry: guard hook runner --only plugins

# `guard init` reindexes through plain hooks instead: a runner fails a checkout of a branch that lacks its config.
- <<: *check
  id: guard-reindex
  name: guard reindex
  description: Keeps the skill index current after a checkout, merge or rebase.
  entry: guard hook post-checkout
  verbose: false
  stages: [post-checkout, post-merge, post-rewrite]
