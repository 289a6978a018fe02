# `in-tests: note` makes a hit in a test file a note. Each rule has its hits and its honest
# look-alikes in tests/runners/lint/programs. Parts are repeated, as semgrep's native front end
# knows no YAML aliases.
rules:
  - id: python-shell-injection
    languages: [python]
    severity: ERROR
    message: >-
      A value from outside reaches a shell. Pass a list of arguments without shell=True, or wrap
      the value in shlex.quote().
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: |
              def $FUNCTION(..., $PARAMETER, ...):
                ...
          # A test's parameters are its fixtures.
          - metavariable-regex: {metavariable: $FUNCTION, regex: '(?!test)'}
          - focus-metavariable: $PARAMETER
      - pattern-either:
          - pattern: input(...)
          - pattern: sys.argv
          - pattern: sys.stdin
          - pattern: flask.request
          - pattern: $PARSER.parse_args(...)
          - pattern: $SOCKET.recv(...)
          - pattern: requests.get(...)
          - pattern: urllib.request.urlopen(...)
    pattern-sanitizers:
      - pattern: shlex.quote(...)
      - pattern: shlex.join(...)
      - pattern: map(shlex.quote, ...)
      - pattern-either:
          - pattern: int(...)
          - pattern: float(...)
          - pattern: len(...)
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $VALUE in $ALLOWED
              - pattern: $VALUE not in $ALLOWED
          - focus-metavariable: $VALUE
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: os.system($COMMAND)
              - pattern: os.popen($COMMAND, ...)
              - pattern: subprocess.getoutput($COMMAND, ...)
              - pattern: subprocess.getstatusoutput($COMMAND, ...)
              - pattern: subprocess.$RUN($COMMAND, ..., shell=True, ...)
              - pattern: subprocess.$RUN(..., args=$COMMAND, shell=True, ...)
              - pattern: asyncio.create_subprocess_shell($COMMAND, ...)
              - patterns:
                  - pattern: subprocess.$RUN(["$SHELL", "-c", $COMMAND, ...], ...)
                  - metavariable-regex: {metavariable: $SHELL, regex: '(.*/)?(ba|z|da)?sh$'}
          - focus-metavariable: $COMMAND

  - id: python-sql-injection
    languages: [python]
    severity: ERROR
    message: A value is pasted into SQL. Use a placeholder, and pass the value as a parameter.
    metadata: {in-tests: note}
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
      taint_assume_safe_functions: true
    # Names of tables and lists of placeholders can't be parameters, so only a value's place
    # counts: after a comparison, or inside quotes.
    pattern-sources:
      - patterns:
          - pattern-inside: f"..."
          - pattern-regex: >-
              (?is)\b(?:select|insert|update|delete|where|and|or|set|values)(?=[\s(])(?:(?!"[),\n])[^;]){0,300}?(?:(?:[=<>]|\blike\b)\s*(?:\\?["']%?)?|[(,]\s*')\{\K(?!(?-i:(?:\w+\.)*[A-Z_0-9]+)\}|[\w.]*(?:placeholder|param|mark|bind|quot|escap)|ph?\})[^}!:]+
          - pattern-not: '"..."'
      - patterns:
          - pattern: $SQL + $VALUE
          - metavariable-regex:
              metavariable: $SQL
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*(\\?["']%?)?|[(,]\s*')["']+$
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|(str\()?(int|len|float)\(|\(?((\w+\.)*[A-Z_0-9]+,?\s*)+\)?$|(?i:[\w.]*(placeholder|param|mark|bind|quot|escap)))
      - patterns:
          - pattern: $SQL % $VALUE
          - metavariable-regex:
              metavariable: $SQL
              constant-propagation: true
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*(\\?["']%*)?|[(,]\s*')(?<!%)(%%)*%(\(\w+\))?[sr]
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|(str\()?(int|len|float)\(|\(?((\w+\.)*[A-Z_0-9]+,?\s*)+\)?$|(?i:[\w.]*(placeholder|param|mark|bind|quot|escap)))
      - patterns:
          - pattern-either:
              - pattern: $SQL.format(..., $VALUE, ...)
              - pattern: $SQL.format(..., $NAME=$VALUE, ...)
          - pattern-not: $COMPOSER(...).format(...)
          - metavariable-regex:
              metavariable: $SQL
              constant-propagation: true
              regex: >-
                (?is).*\b(select|insert|update|delete|where|and|or|set|values)(?=[\s(]).*(([=<>]|\blike\b)\s*(\\?["']%?)?|[(,]\s*')\{\w*\}
          - metavariable-regex:
              metavariable: $VALUE
              regex: >-
                (?!["'\d]|(str\()?(int|len|float)\(|\(?((\w+\.)*[A-Z_0-9]+,?\s*)+\)?$|(?i:[\w.]*(placeholder|param|mark|bind|quot|escap)))
      - patterns:
          - pattern-either:
              - pattern: request.$PART[...]
              - pattern: request.$PART.get(...)
          - metavariable-regex:
              metavariable: $PART
              regex: (args|form|values|json|GET|POST|query_params)$
    pattern-sanitizers:
      - pattern-either:
          - pattern: int(...)
          - pattern: float(...)
          - pattern: len(...)
      - by-side-effect: true
        patterns:
          - pattern-either:
              - pattern: $VALUE in $ALLOWED
              - pattern: $VALUE not in $ALLOWED
          - focus-metavariable: $VALUE
      # An ORM's `column == value` is a bound parameter.
      - pattern: $COLUMN == $VALUE
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: $DB.execute($QUERY, ...)
              - pattern: $DB.executemany($QUERY, ...)
              - pattern: $DB.executescript($QUERY, ...)
              - pattern: $DB.exec_driver_sql($QUERY, ...)
              - pattern: $DB.fetchrow($QUERY, ...)
              - pattern: $MODEL.objects.raw($QUERY, ...)
              - pattern: pandas.read_sql($QUERY, ...)
              - pattern: pandas.read_sql_query($QUERY, ...)
          - focus-metavariable: $QUERY
      # On its own, as a sink inside another of the same entry is dropped.
      - patterns:
          - pattern-either:
              - pattern: sqlalchemy.text($QUERY)
              - pattern: sqlalchemy.sql.text($QUERY)
          - focus-metavariable: $QUERY

  - id: python-eval
    languages: [python]
    severity: ERROR
    message: eval() runs text that is not a constant. Use ast.literal_eval(), or parse it.
    patterns:
      - pattern: eval($CODE, ...)
      - pattern-not: eval("...", ...)
      - pattern-not: eval(repr(...), ...)
      - pattern-not-inside: |
          def eval(...):
            ...
          ...

  - id: python-exec
    languages: [python]
    severity: ERROR
    message: exec() runs text that comes from outside. Call or import the code instead.
    mode: taint
    options:
      taint_assume_safe_numbers: true
      taint_assume_safe_booleans: true
      taint_assume_safe_indexes: true
    pattern-sources:
      - patterns:
          - pattern: |
              def $FUNCTION(..., $PARAMETER, ...):
                ...
          - metavariable-regex: {metavariable: $FUNCTION, regex: '(?!test)'}
          - focus-metavariable: $PARAMETER
      - pattern-either:
          - pattern: input(...)
          - pattern: sys.argv
          - pattern: sys.stdin
          - pattern: flask.request
          - pattern: $PARSER.parse_args(...)
          - pattern: $SOCKET.recv(...)
          - pattern: requests.get(...)
          - pattern: urllib.request.urlopen(...)
    pattern-sinks:
      - patterns:
          - pattern: exec($CODE, ...)
          - focus-metavariable: $CODE

  - id: python-unsafe-pickle
    languages: [python]
    severity: ERROR
    message: Unpickling data from outside runs any code that it names. Use JSON or the like.
    metadata: {in-tests: note}
    mode: taint
    pattern-sources:
      - patterns:
          - pattern: |
              def $FUNCTION(..., $PARAMETER, ...):
                ...
          - metavariable-regex: {metavariable: $FUNCTION, regex: '(?!test)'}
          - focus-metavariable: $PARAMETER
      - pattern-either:
          - pattern: input(...)
          - pattern: sys.argv
          - pattern: sys.stdin
          - pattern: flask.request
          - pattern: $PARSER.parse_args(...)
          - pattern: $SOCKET.recv(...)
          - pattern: requests.get(...)
          - pattern: urllib.request.urlopen(...)
    pattern-sanitizers:
      - pattern: $MODULE.dumps(...)
    pattern-sinks:
      - patterns:
          - pattern-either:
              - pattern: pickle.loads($DATA, ...)
              - pattern: pickle.load($DATA, ...)
              - pattern: dill.loads($DATA, ...)
              - pattern: dill.load($DATA, ...)
              - pattern: marshal.loads($DATA)
              - pattern: jsonpickle.decode($DATA, ...)
          - focus-metavariable: $DATA

  - id: python-unsafe-yaml
    languages: [python]
    severity: ERROR
    message: This YAML loader builds any object that the text names. Use yaml.safe_load().
    metadata: {in-tests: note}
    pattern-either:
      - pattern: yaml.unsafe_load(...)
      - pattern: yaml.unsafe_load_all(...)
      - patterns:
          - pattern-either:
              - pattern: yaml.$LOAD($TEXT, Loader=yaml.$LOADER)
              - pattern: yaml.$LOAD($TEXT, yaml.$LOADER)
          - metavariable-regex: {metavariable: $LOAD, regex: load(_all)?$}
          - metavariable-regex: {metavariable: $LOADER, regex: C?(Unsafe)?Loader$}
      # ruamel's `yaml = YAML()` is safe, and has a `load` of one argument too.
      - patterns:
          - pattern-inside: |
              import yaml
              ...
          - pattern-either:
              - pattern: yaml.load($TEXT)
              - pattern: yaml.load_all($TEXT)
          - pattern-not-inside: |
              yaml = $OTHER(...)
              ...

  - id: python-tls-unverified
    languages: [python]
    severity: ERROR
    message: >-
      The server's certificate is not checked. Leave verification on, and name a private
      authority's file if there is one.
    metadata: {in-tests: note}
    pattern-either:
      - pattern: requests.$CALL(..., verify=False, ...)
      - pattern: httpx.$CALL(..., verify=False, ...)
      - patterns:
          - pattern: $SESSION.$CALL(..., verify=False, ...)
          - metavariable-regex:
              metavariable: $CALL
              regex: (get|post|put|patch|delete|head|request)$
          - metavariable-regex: {metavariable: $SESSION, regex: '(?i)(.*(session|client|http).*|s)$'}
      - pattern: aiohttp.TCPConnector(..., ssl=False, ...)
      - pattern: aiohttp.TCPConnector(..., verify_ssl=False, ...)
      - pattern: urllib3.$POOL(..., cert_reqs="CERT_NONE", ...)
      - patterns:
          - pattern-either:
              - pattern: ssl._create_unverified_context(...)
              - pattern: ssl._create_default_https_context = ssl._create_unverified_context
              - pattern: $CONTEXT.verify_mode = ssl.CERT_NONE
              - patterns:
                  - pattern: $SESSION.verify = False
                  - metavariable-regex: {metavariable: $SESSION, regex: '(?i)(.*session.*|s)$'}
          # A library may offer this as its caller's choice.
          - pattern-not-inside: |
              if $CHOSEN:
                ...
