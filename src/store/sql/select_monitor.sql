SELECT next_due, runs, data, running, (SELECT COUNT(*) FROM runs WHERE monitor = $1 AND flaky = 1)
FROM monitors WHERE name = $1
