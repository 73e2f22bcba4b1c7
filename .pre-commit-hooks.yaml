- id: skillshelf-check
  name: skillshelf check
  description: Fails on a skill that an agent would reject or misread, on hidden text, and on a download that is run.
  entry: skillshelf check .
  language: python
  # Any file can matter: a script, a reference that was deleted, a plugin's manifest.
  always_run: true
  pass_filenames: false
