UPDATE monitors SET state = $2, data = $3, runs = runs + $4 WHERE name = $1
