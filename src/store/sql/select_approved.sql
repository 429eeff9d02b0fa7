SELECT name FROM monitors WHERE is_approved = 1 AND replica IS NULL
