# yaml-language-server: $schema=./schema.json
name: Fix a typo
instructions: Open notes.txt in the Documents folder, correct the one misspelt word, and save the file.
setup:
  - echo 'We recieve the parcel on Friday.' > ~/Documents/notes.txt
check: grep -qx 'We receive the parcel on Friday.' ~/Documents/notes.txt
limits:
  maxTurns: 25
