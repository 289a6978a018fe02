rules:
  - id: csharp-shell-injection
    languages: [csharp]
    severity: ERROR
    message: >-
      A value from outside reaches a shell. Start the program itself, with each argument in
      ArgumentList.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: $RESULT $METHOD(..., string $PARAMETER, ...) { ... }
          - focus-metavariable: $PARAMETER
      - pattern: Request.$PART[...]
      - pattern: Console.ReadLine()
      - pattern: args[...]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: Process.Start("$SHELL", $COMMAND)
              - pattern: System.Diagnostics.Process.Start("$SHELL", $COMMAND)
              - pattern: new ProcessStartInfo("$SHELL", $COMMAND)
              - pattern: new ProcessStartInfo("$SHELL", $COMMAND) { ... }
              - pattern: new ProcessStartInfo { ..., FileName = "$SHELL", ..., Arguments = $COMMAND, ... }
              - patterns:
                  - pattern-inside: |
                      $INFO.FileName = "$SHELL";
                      ...
                  - pattern: $INFO.Arguments = $COMMAND
          - metavariable-regex:
              metavariable: $SHELL
              regex: (?i)(.*/)?((ba|z|da)?sh|cmd|powershell|pwsh)(\.exe)?$
          - focus-metavariable: $COMMAND

  - id: csharp-sql-injection
    languages: [csharp]
    severity: ERROR
    message: A value is pasted into SQL. Use a placeholder, and pass the value as a parameter.
    metadata: {in-tests: note}
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    # Only a value's place counts: after a comparison, or inside quotes.
    pattern-sources:
      - patterns:
          - pattern-regex: >-
              (?is)(?:\$@?|@\$)"+[^"]*?\b(?:select|insert|update|delete|where|and|or|set|values)(?=[\s(])[^;"]{0,400}?(?:(?:[=<>]|\blike\b)\s*(?:N?'%?)?|[(,]\s*N?')\{\K(?!(?-i:(?:\w+\.)*[A-Z][A-Z_0-9]+)\}|\(int\)|nameof|[\w.]*(?:placeholder|param|mark|bind|quot|escap))[^}:]+
          - pattern-not: '"..."'
          - pattern-not: (int $NUMBER)
          - pattern-not: (long $NUMBER)
      - patterns:
          - pattern: $SQL + $VALUE
          - metavariable-regex:
              metavariable: $SQL
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*(N?'%?)?|[(,]\s*N?')"$
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|\(int\)|nameof|(\w+\.)*[A-Z_0-9]+$|(?i:[\w.]*(placeholder|param|mark|bind|quot|escap)))
          - pattern-not: $SQL + (int $VALUE)
          - pattern-not: $SQL + (long $VALUE)
          - pattern-not: $SQL + "..."
      - patterns:
          - pattern-either:
              - pattern: string.Format($SQL, ..., $VALUE)
              - pattern: String.Format($SQL, ..., $VALUE)
          - metavariable-regex:
              metavariable: $SQL
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*(N?'%?)?|[(,]\s*N?')\{\d\}
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|\(int\)|nameof|(\w+\.)*[A-Z_0-9]+$|(?i:[\w.]*(placeholder|param|mark|bind|quot|escap)))
    # FromSql and ExecuteSql, without "Raw", bind the values of an interpolated string.
    pattern-sinks:
      - patterns:
          - pattern: new $COMMAND($QUERY, ...)
          - metavariable-regex:
              metavariable: $COMMAND
              regex: (?i)[\w.]*(sql|sqlite|oracle|oledb|odbc)(Command|DataAdapter)$
          - focus-metavariable: $QUERY
      - patterns:
          - pattern: $COMMAND.CommandText = $QUERY
          - focus-metavariable: $QUERY
      - patterns:
          - pattern-either:
              - pattern: $DB.$METHOD($QUERY, ...)
              - pattern: $DB.$METHOD<$ROW>($QUERY, ...)
          - metavariable-regex:
              metavariable: $METHOD
              regex: (FromSqlRaw|SqlQueryRaw|ExecuteSqlRaw|Execute(Scalar)?|Query(First|Single)?(OrDefault)?)(Async)?$
          - focus-metavariable: $QUERY

  - id: csharp-eval
    languages: [csharp]
    severity: ERROR
    message: Text from outside is run as a script. Parse it as data instead.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: $RESULT $METHOD(..., string $PARAMETER, ...) { ... }
          - focus-metavariable: $PARAMETER
      - pattern: Request.$PART[...]
      - pattern: Console.ReadLine()
      - pattern: args[...]
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: CSharpScript.EvaluateAsync($CODE, ...)
              - pattern: CSharpScript.EvaluateAsync<$RESULT>($CODE, ...)
              - pattern: CSharpScript.RunAsync($CODE, ...)
          - focus-metavariable: $CODE

  - id: csharp-unsafe-deserialization
    languages: [csharp]
    severity: ERROR
    message: This builds any type that the data names. Use System.Text.Json with known types.
    metadata: {in-tests: note}
    pattern-either:
      - patterns:
          - pattern-either:
              - pattern: new $FORMATTER(...).Deserialize(...)
              - patterns:
                  - pattern-inside: |
                      var $READER = new $FORMATTER(...);
                      ...
                  - pattern: $READER.Deserialize(...)
          - metavariable-regex:
              metavariable: $FORMATTER
              regex: '[\w.]*((Binary|Soap|Los|ObjectState)Formatter|NetDataContractSerializer)$'
      - pattern: (BinaryFormatter $READER).Deserialize(...)
      - pattern: TypeNameHandling = TypeNameHandling.All
      - pattern: $SETTINGS.TypeNameHandling = TypeNameHandling.All

  - id: csharp-tls-unverified
    languages: [csharp]
    severity: ERROR
    message: >-
      The server's certificate is not checked. Keep the default check, and add a private
      authority to the trust store if there is one.
    metadata: {in-tests: note}
    patterns:
      - pattern-either:
          - pattern: HttpClientHandler.DangerousAcceptAnyServerCertificateValidator
          - patterns:
              - pattern-either:
                  - pattern: $CALLBACK = $CHECK
                  - pattern: $CALLBACK += $CHECK
              - metavariable-regex:
                  metavariable: $CALLBACK
                  regex: '[\w.]*(Server|Remote)Certificate(Custom)?ValidationCallback$'
              - metavariable-regex:
                  metavariable: $CHECK
                  regex: (?s)[^{]*(=>\s*true|\{\s*return\s+true;\s*\}?)\s*$
      # A library may offer this as its caller's choice.
      - pattern-not-inside: if ($CHOSEN) { ... }
