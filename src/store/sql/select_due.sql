SELECT name, next_due, replica FROM monitors WHERE next_due <= $1 ORDER BY next_due
