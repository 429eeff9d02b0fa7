SELECT data FROM proposals ORDER BY skill
