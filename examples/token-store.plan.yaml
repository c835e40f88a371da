name: token-store
objective: Move every reader of session tokens to the new store.
options:
  capTokens: 200000
  maxCalls: 4
  maxConcurrency: 2
  reserveTokens: 30000
tasks:
  - id: inventory
    tier: economy
    objective: List the code that reads session tokens.
    upperBound: 20000
    scratch: .frugal-fable/token-store/inventory.md
    highStakes: false
    requiresVerification: false

  - id: patch-api
    tier: construction
    objective: Move the API handlers to the store.
    upperBound: 70000
    scratch: .frugal-fable/token-store/patch-api.md
    highStakes: true
    requiresVerification: true
    owns: [examples/project/api.py]
    dependsOn: [inventory]
    checks: [python -B examples/project/check.py Api]
    stopWhen: [A check fails twice.]

  - id: patch-jobs
    tier: construction
    objective: Move the background jobs to the store.
    upperBound: 50000
    scratch: .frugal-fable/token-store/patch-jobs.md
    highStakes: false
    requiresVerification: true
    owns: [examples/project/jobs.py]
    isolated: true
    dependsOn: [inventory]
    constraints: [Keep the queue names.]
    checks: [python -B examples/project/check.py Jobs]

  - id: review
    tier: judgment
    objective: Confirm that no reader is left, and sum up the risks.
    upperBound: 30000
    scratch: .frugal-fable/token-store/review.md
    highStakes: false
    requiresVerification: false
    owns: []
    synthesis: true
