rules:
  - id: java-shell-injection
    languages: [java]
    severity: ERROR
    message: >-
      A value from outside becomes part of a command line. Give ProcessBuilder each argument on
      its own, with no shell.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: $RESULT $METHOD(..., String $PARAMETER, ...) { ... }
          - focus-metavariable: $PARAMETER
      - pattern: $REQUEST.getParameter(...)
      - pattern: $REQUEST.getHeader(...)
      - pattern: $READER.readLine()
      - pattern: $SCANNER.nextLine()
      - pattern: args[...]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: Runtime.getRuntime().exec($COMMAND, ...)
              - pattern: (Runtime $RUNTIME).exec($COMMAND, ...)
          - metavariable-regex: {metavariable: $COMMAND, regex: '(?!new\s|\{|.*toArray)'}
          - pattern-not: $ANY.exec((String[] $WORDS), ...)
          - focus-metavariable: $COMMAND
      - patterns:
          - pattern-either:
              - pattern: new ProcessBuilder("$SHELL", "$OPTION", $COMMAND, ...)
              - pattern: $BUILDER.command("$SHELL", "$OPTION", $COMMAND, ...)
              - pattern: $RUNTIME.exec(new String[] {"$SHELL", "$OPTION", $COMMAND}, ...)
          - metavariable-regex:
              metavariable: $SHELL
              regex: (.*/)?((ba|z|da)?sh|cmd(\.exe)?)$
          - metavariable-regex: {metavariable: $OPTION, regex: '[-/][cC]$'}
          - focus-metavariable: $COMMAND

  - id: java-sql-injection
    languages: [java]
    severity: ERROR
    message: A value is pasted into SQL. Use a placeholder, and set the value as a parameter.
    metadata: {in-tests: note}
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    # Only a value's place counts: after a comparison, or inside quotes.
    pattern-sources:
      - patterns:
          - pattern: $SQL + $VALUE
          - metavariable-regex:
              metavariable: $SQL
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*('%?)?|[(,]\s*')"$
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|(\w+\.)*[A-Z_0-9]+(\.\w+\(\))?$|(?i:[\w.]*(placeholder|mark|bind|quot|escap)))
          - pattern-not: $SQL + (int $VALUE)
          - pattern-not: $SQL + (long $VALUE)
          - pattern-not: $SQL + (Integer $VALUE)
          - pattern-not: $SQL + (Long $VALUE)
          - pattern-not: $SQL + "..."
      - patterns:
          - pattern-either:
              - pattern: String.format($SQL, ..., $VALUE)
              - pattern: $SQL.formatted(..., $VALUE)
          - metavariable-regex:
              metavariable: $SQL
              constant-propagation: true
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*('%*)?|[(,]\s*')%s
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|(\w+\.)*[A-Z_0-9]+(\.\w+\(\))?$|(?i:[\w.]*(placeholder|mark|bind|quot|escap)))
    pattern-sinks:
      - patterns:
          - pattern: $DB.$METHOD($QUERY, ...)
          - metavariable-regex:
              metavariable: $METHOD
              regex: (execute(Query|Update|LargeUpdate)?|addBatch|prepare(Statement|Call)|create(Native|SQL)?Query|query(For\w+)?|update)$
          - focus-metavariable: $QUERY

  - id: java-eval
    languages: [java]
    severity: ERROR
    message: Text from outside is run as a script or an expression. Parse it as data instead.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: $RESULT $METHOD(..., String $PARAMETER, ...) { ... }
          - focus-metavariable: $PARAMETER
      - pattern: $REQUEST.getParameter(...)
      - pattern: $REQUEST.getHeader(...)
      - pattern: $READER.readLine()
      - pattern: $SCANNER.nextLine()
      - pattern: args[...]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: (ScriptEngine $ENGINE).eval($CODE, ...)
              - pattern: $MANAGER.getEngineByName(...).eval($CODE, ...)
              - pattern: new GroovyShell(...).evaluate($CODE, ...)
              - pattern: new SpelExpressionParser(...).parseExpression($CODE, ...)
          - focus-metavariable: $CODE

  - id: java-unsafe-deserialization
    languages: [java]
    severity: ERROR
    message: >-
      Deserializing data from outside builds any class that it names. Set an ObjectInputFilter,
      or use JSON or the like.
    metadata: {in-tests: note}
    patterns:
      - pattern-either:
          - pattern: new ObjectInputStream(...).readObject()
          - pattern: new XMLDecoder(...).readObject()
          - patterns:
              - pattern-either:
                  - pattern-inside: |
                      $TYPE $STREAM = new ObjectInputStream(...);
                      ...
                  - pattern-inside: try ($TYPE $STREAM = new ObjectInputStream(...)) { ... }
              - pattern: $STREAM.readObject()
              - pattern-not-inside: |
                  $STREAM.setObjectInputFilter(...);
                  ...
      # A deep copy reads back what it has just written.
      - pattern-not-inside: |
          $OUTPUT.writeObject(...);
          ...

  - id: java-tls-unverified
    languages: [java]
    severity: ERROR
    message: >-
      The server's certificate or name is not checked. Keep the default checks, and add a private
      authority to the trust store if there is one.
    metadata: {in-tests: note}
    patterns:
      - pattern-either:
          - pattern: void checkServerTrusted(...) { }
          - pattern: 'boolean verify(String $HOST, SSLSession $SESSION) { return true; }'
          - patterns:
              - pattern: $CLIENT.$METHOD(($HOST, $SESSION) -> true)
              - metavariable-regex: {metavariable: $METHOD, regex: '\w*[hH]ostnameVerifier$'}
          - pattern: $CLIENT.$METHOD(..., NoopHostnameVerifier.INSTANCE, ...)
          - pattern: $CLIENT.$METHOD(..., InsecureTrustManagerFactory.INSTANCE, ...)
          - pattern: $CLIENT.$METHOD(..., TrustAllStrategy.INSTANCE, ...)
      # A library may offer this as its caller's choice.
      - pattern-not-inside: if ($CHOSEN) { ... }
