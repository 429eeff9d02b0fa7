UPDATE spend SET tokens = $2, micro_usd = $3 WHERE id = $1
