repos:
  - repo: local
    hooks:
      - { id: syntax, name: check python syntax, entry: python -m py_compile, language: system, types: [python] }
      - { id: conflicts, name: check for merge conflicts, entry: "^<<<<<<< ", language: pygrep }
      - { id: keys, name: detect private key, entry: "BEGIN [A-Z]+ PRIVATE KEY", language: pygrep }
      - { id: breakpoints, name: debug statements, entry: "breakpoint\\(", language: pygrep, types: [python] }
      - { id: json, name: check json, entry: python -m json.tool, language: system, types: [json] }
      - { id: shellcheck, name: shellcheck, entry: shellcheck, language: system, types: [shell] }
      - { id: black, name: black, entry: black, language: system, types: [python] }
      - { id: flake8, name: flake8, entry: flake8, language: system, types: [python] }
