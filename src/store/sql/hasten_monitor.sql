UPDATE monitors SET next_due = $2 WHERE name = $1 AND next_due > $2
