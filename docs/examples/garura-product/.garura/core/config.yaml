platform: github

stm:
  base-path: .garura/project/issues/
product:
  base-path: .garura/product/
ltm:
  project-target: .garura/memory/

evidence:
  record: true
gates:
  default: on
