UPDATE monitors SET replica = $2 WHERE name = $1 AND is_approved = 1 AND replica IS NULL
