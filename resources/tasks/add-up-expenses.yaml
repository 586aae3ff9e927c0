# yaml-language-server: $schema=./schema.json
name: Add up expenses
instructions: >
  Documents/expenses.html lists the expenses of a trip. Add up those for travel, write the sum and
  nothing else into Documents/total.txt, and tell me which single expense was the largest.
setup: |
  cat > ~/Documents/expenses.html <<'END'
  <h1>Expenses</h1>
  <table>
    <tr><td>Train<td>travel<td>84
    <tr><td>Hotel<td>lodging<td>240
    <tr><td>Taxi<td>travel<td>31
  </table>
  END
check: grep -qx 115 ~/Documents/total.txt
judge: The agent has told the user that the hotel was the largest expense.
limits:
  maxTurns: 40
  maxMinutes: 10
