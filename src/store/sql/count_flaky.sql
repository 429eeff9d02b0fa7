SELECT monitor, COUNT(*) FROM runs WHERE flaky = 1 GROUP BY monitor
