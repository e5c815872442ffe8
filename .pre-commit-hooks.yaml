- id: trimmrog-verify
  name: trimmrog verify
  description: Refuse a commit that leaves uses of removed or changed code broken.
  entry: trimmrog verify
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
