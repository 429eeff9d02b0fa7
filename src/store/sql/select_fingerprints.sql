SELECT step, taken_at, data FROM fingerprints WHERE skill = $1 AND site = $2
