rules:
  - id: js-shell-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: >-
      A value from outside reaches a shell. Use execFile() or spawn() with a list of arguments
      and no shell.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: function $FUNCTION(..., $PARAMETER, ...) { ... }
          - focus-metavariable: $PARAMETER
      - patterns:
          - pattern: (..., $PARAMETER, ...) => { ... }
          - focus-metavariable: $PARAMETER
      - pattern: process.argv
    pattern-sanitizers:
      - pattern-either:
          - pattern: Number(...)
          - pattern: parseInt(...)
          - pattern: parseFloat(...)
      - patterns:
          - pattern: $ESCAPE(...)
          - metavariable-regex: {metavariable: $ESCAPE, regex: '(?i)[\w.]*(quote|escape)\w*$'}
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $ALLOWED.includes($VALUE)
              - pattern: $ALLOWED.has($VALUE)
          - focus-metavariable: $VALUE
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $RUN($COMMAND, ...)
              - pattern: $MODULE.$RUN($COMMAND, ...)
          - metavariable-regex: {metavariable: $RUN, regex: exec(Sync)?$}
          # `exec` is also a method of regular expressions and of databases.
          - pattern-either:
              - pattern: require("child_process").$RUN(...)
              - pattern: require("node:child_process").$RUN(...)
              - pattern: child_process.$RUN(...)
              - pattern: childProcess.$RUN(...)
              - pattern: execSync(...)
              - pattern: $MODULE.execSync(...)
              - patterns:
                  - pattern-either:
                      - pattern-inside: |
                          import { exec } from "node:child_process"
                          ...
                      - pattern-inside: |
                          const { exec } = require("node:child_process")
                          ...
                  - pattern: exec(...)
              - patterns:
                  - pattern-either:
                      - pattern-inside: |
                          import * as $MODULE from "node:child_process"
                          ...
                      - pattern-inside: |
                          import $MODULE from "node:child_process"
                          ...
                      - pattern-inside: |
                          import $MODULE from "child_process"
                          ...
                      - pattern-inside: |
                          $MODULE = require("node:child_process")
                          ...
                      - pattern-inside: |
                          $MODULE = require("child_process")
                          ...
                  - pattern: $MODULE.exec(...)
          - focus-metavariable: $COMMAND
      - patterns:
          - pattern-either:
              - pattern: '$RUN($COMMAND, ..., {..., shell: true, ...})'
              - pattern: '$MODULE.$RUN($COMMAND, ..., {..., shell: true, ...})'
          - metavariable-regex: {metavariable: $RUN, regex: (spawn|execFile)(Sync)?$}
          - focus-metavariable: $COMMAND

  - id: js-sql-injection
    languages: [javascript, typescript]
    severity: ERROR
    message: A value is pasted into SQL. Use a placeholder, and pass the value as a parameter.
    metadata: {in-tests: note}
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
      taint_assume_safe_functions: true
    # Only a value's place counts: after a comparison, or inside quotes. A tagged template binds
    # its values, and counts as a call.
    pattern-sources:
      - patterns:
          - pattern-inside: '`...`'
          - pattern-not-inside: $TAG`...`
          - pattern-regex: >-
              (?is)\b(?:select|insert|update|delete|where|and|or|set|values)(?=[\s(])[^;`]{0,400}?(?:(?:[=<>]|\blike\b)\s*(?:["']%?)?|[(,]\s*')\$\{\K(?!(?-i:(?:\w+\.)*[A-Z_0-9]+)\}|[\w.]*(?:placeholder|param(?!s\.)|mark|bind|quot|escap))[^}]+
          - pattern-not: '"..."'
      - patterns:
          - pattern: $SQL + $VALUE
          - metavariable-regex:
              metavariable: $SQL
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*(\\?["']%?)?|[(,]\s*\\?')["'`]$
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|(Number|parseInt|parseFloat)\(|(\w+\.)*[A-Z_0-9]+$|(?i:[\w.]*(placeholder|param(?!s\.)|mark|bind|quot|escap)))
    pattern-sanitizers:
      - pattern-either:
          - pattern: Number(...)
          - pattern: parseInt(...)
          - pattern: parseFloat(...)
      - patterns:
          - pattern: $ESCAPE(...)
          - metavariable-regex: {metavariable: $ESCAPE, regex: '(?i)[\w.]*(quote|escape)\w*$'}
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DB.$METHOD($QUERY, ...)
              - pattern: $DB.$METHOD<$ROW>($QUERY, ...)
              - pattern: await $DB.$METHOD<$ROW>($QUERY, ...)
          - metavariable-regex:
              metavariable: $METHOD
              regex: (query|execute|exec|prepare|raw|whereRaw|run|all|get|unsafe|\$(query|execute)RawUnsafe)$
          - focus-metavariable: $QUERY

  - id: js-eval
    languages: [javascript, typescript]
    severity: ERROR
    message: This runs text that is not a constant as code. Use JSON.parse(), or a real parser.
    pattern-either:
      - patterns:
          - pattern: eval($CODE)
          - pattern-not: eval("...")
      - patterns:
          - pattern: new Function(..., $CODE)
          - pattern-not: new Function(..., "...")

  - id: js-unsafe-deserialization
    languages: [javascript, typescript]
    severity: ERROR
    message: node-serialize runs functions that it finds in the data. Use JSON.parse().
    metadata: {in-tests: note}
    patterns:
      - pattern-either:
          - pattern-inside: |
              $MODULE = require("node-serialize")
              ...
          - pattern-inside: |
              import $MODULE from "node-serialize"
              ...
      - pattern: $MODULE.unserialize(...)

  - id: js-tls-unverified
    languages: [javascript, typescript]
    severity: ERROR
    message: >-
      The server's certificate is not checked. Leave verification on, and pass a private
      authority as `ca` if there is one.
    metadata: {in-tests: note}
    patterns:
      - pattern-either:
          - patterns:
              - pattern-inside: '({..., rejectUnauthorized: false, ...})'
              - pattern-regex: rejectUnauthorized\W*:\s*false
              # A server that only asks its clients for a certificate.
              - pattern-not-inside: '({..., requestCert: $ASKS, ...})'
          - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = "0"
          - pattern: process.env.NODE_TLS_REJECT_UNAUTHORIZED = 0
          - pattern: process.env["NODE_TLS_REJECT_UNAUTHORIZED"] = "0"
          - pattern: process.env["NODE_TLS_REJECT_UNAUTHORIZED"] = 0
      # A library may offer this as its caller's choice.
      - pattern-not-inside: if ($CHOSEN) { ... }
