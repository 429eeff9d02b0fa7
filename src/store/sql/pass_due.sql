UPDATE monitors SET next_due = $3 WHERE name = $1 AND next_due = $2
