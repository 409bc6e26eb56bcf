- id: decisis
  name: decisis
  description: Stop a commit whose decisions contradict those already made.
  entry: decisis check --base HEAD --no-untracked
  language: python
  pass_filenames: false
  files: '(?i)(^|/)\.decisis/journal/|\.(md|markdown|mdx|mdc|rst|adoc|asciidoc|erb|cursorrules|windsurfrules)$'
  stages: [pre-commit, pre-merge-commit, manual]
