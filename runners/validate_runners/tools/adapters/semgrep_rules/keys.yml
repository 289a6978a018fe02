# `secret` keeps the match out of all that is written. A placeholder is told by its words or by
# a run of one character.
rules:
  - id: key-in-source
    languages: [python, javascript, typescript, java, csharp]
    severity: ERROR
    message: An access key is written in the source. Revoke it, and read the new one at run time.
    metadata: {secret: true}
    patterns:
      - pattern-regex: >-
          \b(?<KEY>(?:AKIA|ASIA)[A-Z0-9]{16}\b|gh[pousr]_[A-Za-z0-9]{36,}|github_pat_\w{60,}|glpat-[\w-]{20,}|xox[abpr]-\d{8,}-[\w-]{16,}|[sr]k_live_[A-Za-z0-9]{20,}|sk-(?:ant|proj)-[\w-]{40,}|npm_[A-Za-z0-9]{36}\b|pypi-AgE[\w-]{50,}|SG\.[\w-]{22}\.[\w-]{43})
      - metavariable-regex:
          metavariable: $KEY
          regex: (?i)(?!.*(example|sample|dummy|fake|placeholder|redacted|changeme|your[_-]|test[_-]|(.)\2{5}))

  - id: private-key-in-source
    languages: [python, javascript, typescript, java, csharp]
    severity: ERROR
    message: A private key is written in the source. Replace it, and read the new one at run time.
    metadata: {secret: true, in-tests: note}
    pattern-regex: >-
      -----BEGIN (?:RSA |EC |DSA |OPENSSH )?PRIVATE KEY-----(?:\\[rn]|[\s"'`+,])*[A-Za-z0-9+/]{40,}

  - id: secret-in-source
    languages: [python, javascript, typescript, java, csharp]
    severity: ERROR
    message: A secret is written in the source. Replace it, and read the new one at run time.
    metadata: {secret: true, in-tests: note}
    patterns:
      # A name that says what it is, given a long run of mixed letters and digits.
      - pattern-regex: >-
          (?i:(?:api|access|secret|private|signing)_?key|secret|passw(?:or)?d|(?:api|auth|access)_?token)["']?\s*(?::\s*\w+\s*)?[:=]\s*["'](?!AKIA|ASIA|AIza|gh[pousr]_|github_pat_|glpat-|xox|[spr]k_(?:live|test)_|sk-ant-|sk-proj-|npm_|pypi-|phc_)(?=[^"'\n]*[A-Za-z0-9]{12})(?=(?:[^"'\n\d]*\d+[A-Za-z]){2})(?<KEY>[\w+/=-]{20,})["']
      - metavariable-regex:
          metavariable: $KEY
          regex: (?i)(?!.*(example|sample|dummy|fake|placeholder|redacted|changeme|your[_-]|test[_-]|(.)\2{5}))
