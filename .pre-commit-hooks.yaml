# A changed table or included file can break any game, so `ruleproof` checks the folder, not the changed files.
- id: ruleproof
  name: ruleproof check
  description: Look for holes in the rules of every game
  language: python
  entry: ruleproof check
  args: [.]
  files: (?i)\.(rules|csv|tsv|xlsx|xlsm)$
  pass_filenames: false

- id: ruleproof-fmt
  name: ruleproof fmt
  description: Format rules files
  language: python
  entry: ruleproof fmt
  files: (?i)\.rules$
