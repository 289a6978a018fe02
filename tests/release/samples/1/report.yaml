schema_version: 1
epic_id: null
round: null
verdict: validated
checks:
  total: 2
  passed: 1
  failed: 1
  errored: 0
findings: []
notes:
- kind: check-failed
  id: unit
  citation: 'cart.rounds: 3 is not 2

    inherited: it fails at the base too'
  location: .validate/results/unit.log
  fingerprint: a183ac1aea208939
  rule: cart.rounds
  raw_log_path: .validate/results/unit.log
  related_checks: []
  reproduce: out=$(mktemp -d) && sh suite ${out}/junit.xml
  advice: null
  owner: code
  blocks: false
  acceptable: true
  accepted: 'a person: Known and agreed'
- kind: gate-unmeasured
  id: design
  citation: 'Design ("approved") waits for a person to sign it off: Manual review'
  location: quality.md:6
  fingerprint: 0029b8f9f7833984
  rule: null
  raw_log_path: null
  related_checks: []
  reproduce: null
  advice: 'Check it by hand, then: validate accept 0029b8f9f7833984 --reason "<what you saw>"'
  owner: person
  blocks: false
  acceptable: true
  accepted: 'a person: Known and agreed'
errors: []
escalate: false
